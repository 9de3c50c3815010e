import type { IncomingHttpHeaders } from "node:http";
import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerCapabilities,
  type Tool,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "../../../world/json.js";
import { textFromSdk, valueForSdk, valueFromSdk } from "../sdk-numbers.js";

/** What one of our MCP servers offers: `afterstate tools`, or an agent URL. */
export interface ToolOffer {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** Beside `tools`. */
  readonly capabilities: ServerCapabilities;
  tools(): JsonObject[];
  /** The message of a rejection is sent to the client. */
  call(name: string, args: JsonObject): Promise<CallToolResult>;
}

/** The SDK's server for one connection or one request, of any revision. */
export function sdkServer({ name, version, instructions, capabilities, tools, call }: ToolOffer): Server {
  const server = new Server({ name, version }, { capabilities: { tools: {}, ...capabilities }, instructions });
  server.setRequestHandler("tools/list", () => ({ tools: valueForSdk(tools()) as Tool[] }));
  // Middleware gets a request as it was sent. The SDK's typed handler would drop an argument named `__proto__`.
  server.use("tools/call", async ({ params }) => {
    const args = params?.arguments ?? {};
    if (typeof params?.name !== "string" || !isJsonObject(args)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "tools/call takes a name and an object of arguments.");
    }
    return call(params.name, valueFromSdk(args));
  });
  return server;
}

/** A request as the SDK takes it. Its body is passed beside it, already parsed. */
export function webRequest(method: string, headers: IncomingHttpHeaders): Request {
  const wanted = Object.entries(headers).filter(([name]) => /^(mcp-|accept$|content-type$)/.test(name));
  return new Request("http://localhost/", { method, headers: Object.fromEntries(wanted) as Record<string, string> });
}

export interface HttpAnswer {
  readonly status: number;
  readonly type: string;
  readonly body: string;
}

const JSON_TYPE = "application/json";
/** A client need not say what it sends or accepts. */
const MEDIA_TYPES = { "content-type": JSON_TYPE, accept: "application/json, text/event-stream" };

/** Answers one message of any revision with no session, from a server that is made for it. */
async function answerAlone(make: () => Server, headers: IncomingHttpHeaders, message: unknown): Promise<HttpAnswer> {
  const request = webRequest("POST", { ...headers, ...MEDIA_TYPES });
  const options = { parsedBody: message };
  const read = async (response: Response): Promise<HttpAnswer> => ({
    status: response.status,
    type: response.headers.get("content-type") ?? JSON_TYPE,
    body: textFromSdk(await response.text()),
  });
  if (!(await isLegacyRequest(request, message))) {
    // Nothing that we offer ever changes, so the stream of a subscription ends at once.
    return createMcpHandler(make, { legacy: "reject" }).fetch(request, options).then(read);
  }
  // The SDK's own fallback would answer with an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await make().connect(transport);
  return transport.handleRequest(request, options).then(read);
}

/** The same for a body that may be a batch, which the 2025-03-26 revision allows. */
export async function answerWithoutSession(
  make: () => Server,
  headers: IncomingHttpHeaders,
  body: unknown,
): Promise<HttpAnswer> {
  const isBatch = Array.isArray(body) && (await isLegacyRequest(webRequest("POST", headers), body));
  if (!isBatch) return answerAlone(make, headers, body);
  const answers = await Promise.all(body.map((message) => answerAlone(make, headers, message)));
  const bodies = answers.map((answer) => answer.body).filter(Boolean);
  if (bodies.length === 0) return { status: 202, type: JSON_TYPE, body: "" };
  return {
    status: answers.every(({ status }) => status >= 400) ? 400 : 200,
    type: JSON_TYPE,
    body: `[${bodies.join(",")}]`,
  };
}
