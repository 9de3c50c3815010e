// Forwards one request of a program to the real endpoint, and passes the reply back.
import type { ServerResponse } from "node:http";
import type { Dispatcher } from "undici";
import { tryParseJson } from "../../../../files/index.js";
import {
  classifyErrorReply,
  connectionFailure,
  failureInfoOf,
  objectsIn,
  RequestFailure,
  type RetryPolicy,
  readBody,
  type Usage,
  WIRE_FORMATS,
  type WireReply,
  withRetries,
} from "../../../../models/index.js";
import { isJsonObject, type JsonObject, stringifyJson } from "../../../../world/index.js";
import { bodyOfEvents, eventsIn, isLastEvent, type StreamEvent } from "./streams.js";
import type { ProgramRequest, UpstreamRequest } from "./upstream.js";

export interface Forwarding {
  readonly request: ProgramRequest;
  readonly outgoing: UpstreamRequest;
  readonly response: ServerResponse;
  readonly retry: RetryPolicy;
  /**
   * Aborts the request. A program that disconnects doesn't abort it: the reply is still read to the end, to learn its
   * cost.
   */
  readonly signal: AbortSignal;
  /** Called for each reply that was paid for, before the program has all of it. */
  onReply(usage: Usage, reply: WireReply | undefined): void;
  /** Called when there will be no completion, before the program is told. */
  onRefusal(refusal: RequestFailure): void;
}

/** Sends an error in a shape that both OpenAI's and Anthropic's clients read, and that they don't retry. */
export function sendError(response: ServerResponse, status: number, message: string): void {
  const error = { type: "afterstate_error", message: `afterstate: ${message}` };
  sendJson(response, status, stringifyJson({ type: "error", error }));
}

export function sendJson(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false" }).end(text);
}

const asRefusal = (error: unknown): RequestFailure =>
  error instanceof RequestFailure ? error : connectionFailure(error);

/** Forwards the request. A temporary failure is retried as long as the program has been sent nothing. Never throws. */
export async function forward(forwarding: Forwarding): Promise<void> {
  const { outgoing, response, retry, signal } = forwarding;
  const disconnected = new AbortController();
  response.once("close", () => disconnected.abort());
  let refusal = new RequestFailure("timeout", "the request was given up");
  /** The endpoint's error reply to the last attempt, if there is one to pass on to the program. */
  let errorReply: { status: number; text: string } | undefined;

  async function attempt(): Promise<void> {
    errorReply = undefined;
    try {
      const reply = await outgoing.send(signal);
      const status = reply.statusCode;
      if (status < 300 && /event-stream/.test(`${reply.headers["content-type"]}`)) {
        return await relayStream(forwarding, reply);
      }
      const text = await readBody(reply.body);
      const body = tryParseJson(text) ?? text;
      if (status >= 400) errorReply = { status, text: outgoing.endpoint.secrets.hide(text) };
      if (status >= 300) throw classifyErrorReply(status, body, reply.headers);
      if (!isJsonObject(body)) throw new RequestFailure("bad_reply", "not JSON");
      if (!forwarding.request.countsTokens) recordReply(forwarding, body);
      sendJson(response, status, outgoing.endpoint.secrets.hideExact(text));
    } catch (error) {
      refusal = asRefusal(signal.aborted ? signal.reason : error);
      throw response.headersSent || signal.aborted ? new Error("It can't be tried again.") : refusal;
    }
  }

  try {
    await withRetries(attempt, retry, disconnected.signal);
  } catch {
    forwarding.onRefusal(refusal);
    // Cut the connection, since a stream that ended cleanly would look like a complete reply.
    if (response.headersSent) response.socket?.end();
    else if (errorReply) sendJson(response, errorReply.status, errorReply.text);
    else
      sendError(
        response,
        502,
        `${failureInfoOf(refusal.code).summary} (${outgoing.endpoint.secrets.hide(refusal.message)})`,
      );
  }
}

const KNOWN_STATUSES = ["completed", "incomplete", "failed", "cancelled", "queued", "in_progress"];

/** Reports a reply's cost and content. Throws `RequestFailure` for a reply that should not reach the program. */
function recordReply({ request, outgoing, onReply }: Forwarding, body: JsonObject): void {
  // Clients take a Responses status that they don't know, such as "complete", for a finished reply.
  const status = KNOWN_STATUSES.includes(`${body.status}`) ? body.status : undefined;
  const read =
    body.error || body.object === "error"
      ? classifyErrorReply(200, body)
      : WIRE_FORMATS[request.api].read({ ...body, status });
  const usage = outgoing.usageOf(body.usage);
  if (!(read instanceof RequestFailure)) {
    onReply(usage, read);
    return;
  }
  if (usage.input !== null) onReply(usage, undefined);
  // A filtered reply or a full context is not an outage, so the program gets the reply and decides what to do.
  if (!["output", "context"].includes(failureInfoOf(read.code).kind)) throw read;
}

function encode({ event, id, data }: StreamEvent): string {
  const fields = [event && `event: ${event}`, id && `id: ${id}`, ...data.split("\n").map((line) => `data: ${line}`)];
  return `${fields.filter(Boolean).join("\n")}\n\n`;
}

async function relayStream(forwarding: Forwarding, reply: Dispatcher.ResponseData): Promise<void> {
  const { request, outgoing, response } = forwarding;
  const write = (text: string): void => {
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
    response.write(outgoing.endpoint.secrets.hideExact(text));
  };
  const events: StreamEvent[] = [];
  let last: StreamEvent | undefined;
  for await (const event of eventsIn(reply.body, (comment) => write(`: ${comment}\n\n`))) {
    events.push(event);
    if (isLastEvent(event)) {
      last = event;
      break;
    }
    const onlyUsage = event.value.usage && objectsIn(event.value.choices).length === 0;
    if (!(outgoing.addsUsage && onlyUsage)) write(encode(event));
  }
  try {
    recordReply(forwarding, bodyOfEvents(request.api, events));
  } catch (error) {
    if (last && response.headersSent) write(encode(last));
    throw error;
  }
  write(last ? encode(last) : "");
  response.end();
}
