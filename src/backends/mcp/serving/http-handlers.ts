// MCP over HTTP at an address that names its world, so that a request needs no session to find it.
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
import { type ClientLink, newProfile, type WayBack } from "./client-profile.js";
import type { HttpAnswer } from "./http-reply.js";

export const SESSION_HEADER = "mcp-session-id";

const JSON_TYPE = { "content-type": "application/json" };
/** A client need not say what it sends or accepts. */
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

/** A request as the SDK takes it. Its body is passed beside it, already parsed. */
export function webRequest(method: string, headers: IncomingHttpHeaders): Request {
  const wanted = Object.entries(headers).filter(([name]) => /^(mcp-|accept$|content-type$)/.test(name));
  return new Request("http://localhost/", { method, headers: Object.fromEntries(wanted) as Record<string, string> });
}

/** What the SDK has answered, as it goes on the wire. */
export async function answerOf(response: Response): Promise<HttpAnswer> {
  const headers = { ...JSON_TYPE, ...Object.fromEntries(response.headers) };
  return { status: response.status, headers, body: textFromSdk(await response.text()) };
}

/** Answers one message of any revision, from a server that is made for it. */
async function answerAlone(make: () => Server, headers: IncomingHttpHeaders, message: unknown): Promise<HttpAnswer> {
  const request = webRequest("POST", { ...headers, ...MEDIA_TYPES });
  const options = { parsedBody: message };
  if (!(await isLegacyRequest(request, message))) {
    // Nothing that we offer ever changes, so the stream of a subscription ends at once.
    return createMcpHandler(make, { legacy: "reject" }).fetch(request, options).then(answerOf);
  }
  // The SDK's own fallback would answer with an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await make().connect(transport);
  return transport.handleRequest(request, options).then(answerOf);
}

export interface HttpExchange {
  readonly headers: IncomingHttpHeaders;
  /** A message, or a batch, which the 2025-03-26 revision allows. */
  readonly body: unknown;
  readonly wayBack: WayBack;
}

/**
 * Answers a POST. With `calls`, `initialize` starts a session, which holds only what its client has declared. A
 * request without one still works, and is asked no questions.
 */
export async function answerPost(
  make: (link: ClientLink) => Server,
  calls: ClientCalls | undefined,
  { headers, body, wayBack }: HttpExchange,
): Promise<HttpAnswer> {
  const starts = objectOf(body).method === "initialize";
  const session = calls && !starts ? headers[SESSION_HEADER] : undefined;
  const profile = session ? calls?.sessions.find(String(session)) : newProfile(headers["mcp-protocol-version"]);
  if (!profile) return NO_SESSION;
  const answer = async (message: unknown): Promise<HttpAnswer> =>
    calls?.hear(message, profile) ? ACCEPTED : answerAlone(() => make({ profile, wayBack }), headers, message);

  if (!Array.isArray(body) || !(await isLegacyRequest(webRequest("POST", headers), body))) {
    const one = await answer(body);
    if (!calls || !starts || one.status !== 200) return one;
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
