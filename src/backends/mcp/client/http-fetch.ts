import { Readable } from "node:stream";
import type { FetchLike } from "@modelcontextprotocol/client";
import { Agent, request } from "undici";
import { tryParseJson } from "../../../files/index.js";
import { type Frame, FrameBuffer, splitLines } from "../../../process/index.js";
import { isJsonObject, type JsonObject, objectOf } from "../../../world/index.js";
import { LOG_METHOD } from "../constants.js";
import { textForSdk, textFromSdk } from "../sdk-numbers.js";
import { normaliseMessage, parseMessage } from "./parse-message.js";
import { supportedRevisionsNote } from "./sdk-client.js";

/** undici's timeouts are off, because the connection times every request itself. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const EVENT_STREAM = "text/event-stream";
const MAX_ERROR_BODY_BYTES = 64 * 1024;
const MAX_EXPLANATION_CHARS = 500;

/** A reply with a status of 400 or more. Its message quotes the server's explanation. */
export class HttpStatusError extends Error {
  override readonly name = "HttpRefusal";
  /** The response's body, if it is a JSON-RPC error. */
  readonly reply: JsonObject | undefined;
  /**
   * The message of that JSON-RPC error. It is meant for the caller, unlike an error page, which may reveal a server's
   * internals.
   */
  readonly rpcMessage: string | undefined;

  constructor(
    readonly status: number,
    body: string,
  ) {
    const json = tryParseJson(body);
    const reply = isJsonObject(json) && isJsonObject(json.error) ? json : undefined;
    const { message: errorMessage, data } = isJsonObject(reply?.error) ? reply.error : ({} as JsonObject);
    const rpcMessage = typeof errorMessage === "string" && reply?.jsonrpc === "2.0" ? errorMessage : undefined;
    const explanation = (rpcMessage ?? body).slice(0, MAX_EXPLANATION_CHARS).replace(/\s+/g, " ").trim();
    super(`HTTP ${status}${explanation && `: ${explanation}`}${supportedRevisionsNote(data)}`);
    this.reply = reply;
    this.rpcMessage = rpcMessage;
  }
}

/**
 * Returns a `fetch` for the SDK's transports that cuts each message at `maxBytes`, where the SDK would buffer any
 * amount. It presents every successful response as an event stream, because only for a stream does the SDK report that
 * it ended without an answer. With `opensSessionStream`, the SDK sees the 202 after `notifications/initialized`, which
 * makes it open the session's own event stream.
 */
export function boundedFetch(maxBytes: () => number, opensSessionStream: boolean): FetchLike {
  return async (url, init = {}) => {
    const { statusCode: status, ...response } = await request(url, {
      method: init.method ?? "GET",
      body: typeof init.body === "string" ? textFromSdk(init.body) : undefined,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal,
      dispatcher,
    });
    if (status >= 400) throw new HttpStatusError(status, await beginningOf(response.body));
    const headers = new Headers({ "content-type": EVENT_STREAM });
    for (const name of ["mcp-session-id", "location"]) {
      if (typeof response.headers[name] === "string") headers.set(name, response.headers[name]);
    }
    if (status >= 300 || (status === 202 && opensSessionStream && isInitialized(init.body))) {
      await response.body.dump();
      return new Response(null, { status, headers });
    }
    const read = String(response.headers["content-type"]).includes(EVENT_STREAM) ? boundedEvents : asOneEvent;
    const events = read(response.body, maxBytes, dataLines(init.method === "POST"));
    return new Response(Readable.toWeb(Readable.from(events)) as ReadableStream, { headers });
  };
}

const isInitialized = (body: unknown): boolean =>
  typeof body === "string" && objectOf(tryParseJson(body)).method === "notifications/initialized";

async function beginningOf(body: AsyncIterable<Buffer>): Promise<string> {
  let kept = Buffer.alloc(0);
  for await (const chunk of body) {
    kept = Buffer.concat([kept, chunk]);
    if (kept.length > MAX_ERROR_BODY_BYTES) break;
  }
  return kept.toString();
}

type DataLine = (frame: Frame) => string;

/**
 * Returns a function that turns each message of one stream into an SSE `data:` line. It keeps a log only in the
 * response to a request, before the answer. Any other log may be about our own snapshot, or about another session on a
 * server that broadcasts its logs.
 */
function dataLines(isReply: boolean): DataLine {
  let keepsLogs = isReply;
  return (frame) => {
    const parsed = parseMessage(frame);
    const message = parsed && normaliseMessage(parsed);
    if (message && message.method === undefined) keepsLogs = false;
    return dataLineOf(message?.method === LOG_METHOD && !keepsLogs ? undefined : message);
  };
}

function dataLineOf(message: JsonObject | undefined): string {
  try {
    return `data: ${message ? textForSdk(message) : ""}\n`;
  } catch {
    // An agent can make a server return a result that is nested too deeply to serialise again.
    const error = { code: 0, message: "[cut: the result is nested too deeply]" };
    return `data: ${JSON.stringify({ jsonrpc: "2.0", id: message?.id, error })}\n`;
  }
}

async function* asOneEvent(
  body: AsyncIterable<Buffer>,
  maxBytes: () => number,
  dataLine: DataLine,
): AsyncGenerator<Buffer> {
  const whole = new FrameBuffer(maxBytes);
  for await (const chunk of body) whole.push(chunk);
  yield Buffer.from(`${dataLine(whole.take())}\n`);
}

async function* boundedEvents(
  body: AsyncIterable<Buffer>,
  maxBytes: () => number,
  dataLine: DataLine,
): AsyncGenerator<Buffer> {
  const data = new FrameBuffer(maxBytes);
  const fields = new Map<string, string>();
  let oversized: Frame | undefined;
  let ready = "";
  const read = splitLines(maxBytes, (line) => {
    const text = line.text.endsWith("\r") ? line.text.slice(0, -1) : line.text;
    const field = /^(data|event|id|retry):/.exec(text)?.[1];
    if (text === "") {
      const gathered = data.take();
      // The older transport's first event holds an address, not a message.
      const isAddress = /^event: ?endpoint\s*$/.test(fields.get("event") ?? "");
      const content = isAddress ? `data: ${gathered.text.trim()}\n` : dataLine(oversized ?? gathered);
      ready += `${[...fields.values()].join("")}${content}\n`;
      fields.clear();
      oversized = undefined;
    } else if (field === "data") {
      if (line.tail === undefined) data.push(Buffer.from(`${text.slice("data:".length)}\n`));
      else oversized = line;
    } else if (field) fields.set(field, `${text}\n`);
  });
  for await (const chunk of body) {
    read(chunk);
    if (ready) yield Buffer.from(ready);
    ready = "";
  }
}
