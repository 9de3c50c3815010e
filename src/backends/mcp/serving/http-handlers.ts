// Answers MCP requests over HTTP at a URL that identifies its world, so that a request needs no session.
import type { IncomingHttpHeaders } from "node:http";
import {
  createMcpHandler,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { SERVER_ERROR } from "../../../errors/index.js";
import { objectOf } from "../../../world/index.js";
import { textFromSdk } from "../sdk-numbers.js";
import type { ClientCalls } from "./client-calls.js";
import { type ClientChannel, type ClientContext, newProfile } from "./client-profile.js";
import type { HttpAnswer } from "./http-reply.js";

export const SESSION_HEADER = "mcp-session-id";

const JSON_TYPE = { "content-type": "application/json" };
/** These replace the client's own headers, so that the SDK doesn't refuse a client that leaves them out. */
const MEDIA_TYPES = { ...JSON_TYPE, accept: "application/json, text/event-stream" };

export const ACCEPTED: HttpAnswer = { status: 202, headers: JSON_TYPE, body: "" };
export const NO_SESSION: HttpAnswer = {
  status: 404,
  headers: JSON_TYPE,
  body: JSON.stringify({
    jsonrpc: "2.0",
    id: null,
    error: { code: SERVER_ERROR, message: "The session has ended or expired. Initialize a new one." },
  }),
};

/** Builds the `Request` that the SDK takes. It has no body, because the parsed body is passed separately. */
export function webRequest(method: string, headers: IncomingHttpHeaders): Request {
  const wanted = Object.entries(headers).filter(([name]) => /^(mcp-|accept$|content-type$)/.test(name));
  return new Request("http://localhost/", { method, headers: Object.fromEntries(wanted) as Record<string, string> });
}

/** Converts the SDK's response to the answer that we send, with exact numbers restored. */
export async function answerOf(response: Response): Promise<HttpAnswer> {
  const headers = { ...JSON_TYPE, ...Object.fromEntries(response.headers) };
  return { status: response.status, headers, body: textFromSdk(await response.text()) };
}

/** Answers one message of any revision, with an SDK server that is made for that message alone. */
async function answerMessage(
  makeServer: () => Server,
  headers: IncomingHttpHeaders,
  message: unknown,
): Promise<HttpAnswer> {
  const request = webRequest("POST", { ...headers, ...MEDIA_TYPES });
  const options = { parsedBody: message };
  if (!(await isLegacyRequest(request, message))) {
    // Nothing that we offer ever changes, so the stream of a subscription ends at once.
    return createMcpHandler(makeServer, { legacy: "reject" }).fetch(request, options).then(answerOf);
  }
  // The SDK's own fallback would answer with an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await makeServer().connect(transport);
  return transport.handleRequest(request, options).then(answerOf);
}

export interface HttpExchange {
  readonly headers: IncomingHttpHeaders;
  /** A message, or a batch, which the 2025-03-26 revision allows. */
  readonly body: unknown;
  readonly channel: ClientChannel;
}

/**
 * Answers a POST. When `calls` is given, `initialize` starts a session, which holds only what the client declared. A
 * request without a session still works, but before 2026-07-28 it declares nothing, and so is asked no questions.
 */
export async function answerPost(
  makeServer: (client: ClientContext) => Server,
  calls: ClientCalls | undefined,
  { headers, body, channel }: HttpExchange,
): Promise<HttpAnswer> {
  const isInitialize = objectOf(body).method === "initialize";
  const session = calls && !isInitialize ? headers[SESSION_HEADER] : undefined;
  const profile = session ? calls?.sessions.find(String(session)) : newProfile(headers["mcp-protocol-version"]);
  if (!profile) return NO_SESSION;
  const answer = async (message: unknown): Promise<HttpAnswer> =>
    calls?.intercept(message, profile)
      ? ACCEPTED
      : answerMessage(() => makeServer({ profile, channel }), headers, message);

  if (!Array.isArray(body) || !(await isLegacyRequest(webRequest("POST", headers), body))) {
    const one = await answer(body);
    if (!calls || !isInitialize || one.status !== 200) return one;
    return { ...one, headers: { ...one.headers, [SESSION_HEADER]: calls.sessions.open(profile) } };
  }
  const answers = await Promise.all(body.map(answer));
  const bodies = answers.map((each) => each.body).filter(Boolean);
  if (bodies.length === 0) return ACCEPTED;
  const status = answers.every((each) => each.status >= 400) ? 400 : 200;
  return { status, headers: JSON_TYPE, body: `[${bodies.join(",")}]` };
}

/** Answers a DELETE that names a session. */
export function endSession(calls: ClientCalls | undefined, headers: IncomingHttpHeaders): HttpAnswer {
  return calls?.sessions.end(String(headers[SESSION_HEADER])) ? { ...ACCEPTED, status: 200 } : NO_SESSION;
}
