import { setTimeout as sleep } from "node:timers/promises";
import { Agent, type Dispatcher, request } from "undici";
import { INVALID_REQUEST } from "../../errors/rpc-codes.js";
import { messageOf } from "../../errors/stage-error.js";
import type { Channel, Listener } from "../../process/channel.js";
import { type Frame, FrameBuffer } from "../../process/frames.js";
import { parseMessage } from "../../process/parse-message.js";
import { isJsonObject, type JsonObject } from "../../world/json.js";
import { type Cursor, readEvents } from "./event-stream.js";

export interface HttpTarget {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** The client's own timer bounds every request. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Statuses with which a server turns down one request for what is in it. */
const REFUSALS = [400, 413, 422, 500];
/** A server may hang up on a body larger than this in place of answering 413. */
const LARGE_BODY = 64 * 1024;
const GOODBYE_MS = 2000;
const RESUME_MS = 250;

/** One MCP session over Streamable HTTP. */
export class HttpChannel implements Channel {
  #url: URL;
  readonly #headers: Record<string, string> = {};
  readonly #abort = new AbortController();
  /** Requests wait for the notifications before them: `initialized` must arrive first. */
  #notified: Promise<unknown> = Promise.resolve();

  constructor(
    target: HttpTarget,
    private readonly listener: Listener,
  ) {
    this.#url = new URL(target.url);
    for (const [name, value] of Object.entries(target.headers ?? {})) this.#headers[name.toLowerCase()] = value;
    this.#headers.accept = "application/json, text/event-stream";
  }

  send(message: JsonObject): void {
    const sent = this.#notified
      .then(() => this.#post(message))
      .catch((error) => this.listener.lost(`at ${this.#url.origin} failed: ${messageOf(error)}`));
    if (message.id === undefined) this.#notified = sent;
  }

  async close(): Promise<void> {
    this.#abort.abort();
    if (this.#headers["mcp-session-id"] === undefined) return;
    try {
      await (await this.#request("DELETE", { signal: AbortSignal.timeout(GOODBYE_MS) })).body.dump();
    } catch {
      // A server that can't be reached has to expire the session itself.
    }
  }

  async #post(message: JsonObject): Promise<void> {
    const { id, method } = message;
    const body = JSON.stringify(message);
    let response: Dispatcher.ResponseData;
    try {
      response = await this.#request("POST", { body });
    } catch (error) {
      if (method !== "tools/call" || body.length < LARGE_BODY || !(await this.#alive())) throw error;
      return this.#refuse(message, "The server refused the call: it is too large.");
    }
    const { statusCode: status, headers } = response;
    const session = headers["mcp-session-id"];
    if (method === "initialize" && typeof session === "string") this.#headers["mcp-session-id"] = session;
    if (status < 300 && (id === undefined || method === undefined)) return void (await response.body.dump());

    // Any other status may speak of the session or the credentials, whatever JSON-RPC error comes with it.
    const aboutCall = status < 300 || status === 500;
    if (!aboutCall) await response.body.dump();
    else if (await this.#readAnswer(response, message)) return;
    if (method === "tools/call" && REFUSALS.includes(status) && (await this.#alive())) {
      return this.#refuse(message, `The server refused the call (HTTP ${status}).`);
    }
    throw new Error(status < 300 ? `its reply to ${method} held no answer` : `HTTP ${status}`);
  }

  /** Whether `asked` was answered. A stream that ends early is resumed if its events have ids. */
  async #readAnswer(first: Dispatcher.ResponseData, asked: JsonObject): Promise<boolean> {
    let answered = false;
    const deliver = (frame: Frame): void => {
      const message = parseMessage(frame);
      if (!message) return;
      const isAnswer = message.id === asked.id && message.method === undefined;
      answered ||= isAnswer;
      if (isAnswer && asked.method === "initialize" && isJsonObject(message.result)) {
        this.#headers["mcp-protocol-version"] = String(message.result.protocolVersion);
      }
      if (isAnswer || message.method !== undefined) this.listener.message(message);
    };
    const cursor: Cursor = {};
    for (let response = first; ; ) {
      if (!String(response.headers["content-type"]).includes("text/event-stream")) {
        const whole = new FrameBuffer(this.listener.maxBytes);
        for await (const chunk of response.body) whole.push(chunk);
        deliver(whole.take());
        return answered;
      }
      await readEvents(response.body, cursor, this.listener.maxBytes, deliver).catch((error) => {
        if (!answered && !cursor.lastEventId) throw error;
      });
      if (answered || !cursor.lastEventId) return answered;
      await sleep(cursor.retryMs ?? RESUME_MS, undefined, { signal: this.#abort.signal });
      response = await this.#request("GET", { headers: { "last-event-id": cursor.lastEventId } });
    }
  }

  /** Tells a refused call from a lost session, which many servers also answer with 400. */
  async #alive(): Promise<boolean> {
    const response = await this.#request("POST", { body: '{"jsonrpc":"2.0","id":"alive","method":"ping"}' });
    await response.body.dump();
    return response.statusCode === 200;
  }

  #refuse({ id }: JsonObject, message: string): void {
    this.listener.message({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
  }

  /** Follows one redirect, as from /mcp to /mcp/, but never to another origin: the headers may hold a token. */
  async #request(
    method: "GET" | "POST" | "DELETE",
    options: { body?: string; headers?: Record<string, string>; signal?: AbortSignal },
  ): Promise<Dispatcher.ResponseData> {
    const { body, signal = this.#abort.signal } = options;
    const headers = { ...this.#headers, ...(body && { "content-type": "application/json" }), ...options.headers };
    const send = (): Promise<Dispatcher.ResponseData> =>
      request(this.#url, { method, body, headers, signal, dispatcher });
    const response = await send();
    if (response.statusCode !== 307 && response.statusCode !== 308) return response;
    const next = new URL(String(response.headers.location), this.#url);
    if (next.origin !== this.#url.origin) return response;
    await response.body.dump();
    this.#url = next;
    return send();
  }
}
