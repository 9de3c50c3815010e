import { Readable } from "node:stream";
import type { FetchLike } from "@modelcontextprotocol/client";
import { Agent, request } from "undici";
import { tryParseJson } from "../../../files/index.js";
import { type Frame, FrameBuffer, splitLines } from "../../../process/index.js";
import { isJsonObject, type JsonObject, objectOf } from "../../../world/index.js";
import { textForSdk, textFromSdk } from "../sdk-numbers.js";
import { LOG_METHOD, parseMessage, wellFormed } from "./parse-message.js";
import { spokenRevisions } from "./sdk-client.js";

/** The connection's own timer bounds every request. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const EVENT_STREAM = "text/event-stream";
const MAX_REFUSAL_BYTES = 64 * 1024;
const MAX_EXPLANATION = 500;

/** A reply with a status of 400 or more. Its message quotes the server's explanation. */
export class HttpRefusal extends Error {
  override readonly name = "HttpRefusal";
  /** The body, if that is a JSON-RPC error. */
  readonly reply: JsonObject | undefined;
  /** What that error says. Unlike an error page, which may show a server's insides, it is meant for the caller. */
  readonly rpcMessage: string | undefined;

  constructor(
    readonly status: number,
    body: string,
  ) {
    const json = tryParseJson(body);
    const reply = isJsonObject(json) && isJsonObject(json.error) ? json : undefined;
    const { message: said, data } = isJsonObject(reply?.error) ? reply.error : ({} as JsonObject);
    const rpcMessage = typeof said === "string" && reply?.jsonrpc === "2.0" ? said : undefined;
    const explanation = (rpcMessage ?? body).slice(0, MAX_EXPLANATION).replace(/\s+/g, " ").trim();
    super(`HTTP ${status}${explanation && `: ${explanation}`}${spokenRevisions(data)}`);
    this.reply = reply;
    this.rpcMessage = rpcMessage;
  }
}

/**
 * The `fetch` of the SDK's transports, which would hold a reply of any size. This one cuts each message at `maxBytes`.
 * It gives every accepted request's reply as a stream of events, because only of a stream does the SDK report that it
 * ended with no answer. With `listens` the SDK is shown a 202, upon which it opens the session's own stream.
 */
export function boundedFetch(maxBytes: () => number, listens: boolean): FetchLike {
  return async (url, init = {}) => {
    const { statusCode: status, ...response } = await request(url, {
      method: init.method ?? "GET",
      body: typeof init.body === "string" ? textFromSdk(init.body) : undefined,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal,
      dispatcher,
    });
    if (status >= 400) throw new HttpRefusal(status, await beginningOf(response.body));
    const headers = new Headers({ "content-type": EVENT_STREAM });
    for (const name of ["mcp-session-id", "location"]) {
      if (typeof response.headers[name] === "string") headers.set(name, response.headers[name]);
    }
    if (status >= 300 || (status === 202 && listens && isInitialized(init.body))) {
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
    if (kept.length > MAX_REFUSAL_BYTES) break;
  }
  return kept.toString();
}

type DataLine = (frame: Frame) => string;

/**
 * Rewrites the messages of one stream. A log is kept only in the reply to a request, and before its answer. Any other
 * may be about our own snapshot, or about another session of a server that sends its logs to all.
 */
function dataLines(isReply: boolean): DataLine {
  let keepsLogs = isReply;
  return (frame) => {
    const parsed = parseMessage(frame);
    const message = parsed && wellFormed(parsed);
    if (message && message.method === undefined) keepsLogs = false;
    return dataLineOf(message?.method === LOG_METHOD && !keepsLogs ? undefined : message);
  };
}

function dataLineOf(message: JsonObject | undefined): string {
  try {
    return `data: ${message ? textForSdk(message) : ""}\n`;
  } catch {
    // An agent can have a server nest its result more deeply than it can be written again.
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
