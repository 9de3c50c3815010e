import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerCapabilities,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject, objectOf } from "../../../world/index.js";
import type { Caller } from "../../caller.js";
import { valueForSdk, valueFromSdk } from "../sdk-numbers.js";
import { SESSIONLESS_REVISION } from "../server-config.js";
import type { CallRequest } from "./client-call.js";
import type { ClientCalls } from "./client-calls.js";
import { type ClientLink, declaredKinds } from "./client-profile.js";

/** Each notification repeats the token, so a call with a longer one gets no progress. */
const MAX_TOKEN_LENGTH = 256;

/** What one of our MCP servers offers: `afterstate tools`, or an agent URL. */
export interface ToolOffer {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** Beside `tools`. */
  readonly capabilities: ServerCapabilities;
  /** Set where some tools are a server's, which may report to its caller and ask it questions. */
  readonly calls?: ClientCalls | undefined;
  tools(): JsonObject[] | Promise<JsonObject[]>;
  /** Gives the result as one text. The message of a rejection is sent to the client. */
  call(name: string, args: unknown, caller?: Caller): Promise<CallToolResult>;
  /** The arguments that the client wrote, where the SDK was given others in their place. */
  written?(args: JsonObject): unknown;
}

/** The SDK's server for one connection or one request, of any revision. */
export function sdkServer(offer: ToolOffer, linkOf: (context: ServerContext) => ClientLink): Server {
  const { name, version, instructions, calls, tools, call } = offer;
  const capabilities = { tools: {}, ...(calls && { logging: {} }), ...offer.capabilities };
  const server = new Server({ name, version }, { capabilities, instructions });
  server.setRequestHandler("tools/list", async () => ({ tools: valueForSdk(await tools()) as Tool[] }));
  // Middleware gets a request as it was sent. The SDK's typed handler would drop an argument named `__proto__`.
  server.use("tools/call", async ({ params }, context) => {
    const args = params?.arguments ?? {};
    if (typeof params?.name !== "string" || !isJsonObject(args)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "tools/call takes a name and an object of arguments.");
    }
    const tool = params.name;
    const written = offer.written ? offer.written(args) : valueFromSdk(args);
    if (!calls) return call(tool, written);
    const isModern = server.getNegotiatedProtocolVersion() === SESSIONLESS_REVISION;
    const request = { ...requestOf(context, linkOf(context), isModern), name: tool, written };
    return valueForSdk(await calls.serve(request, (caller) => call(tool, written, caller)));
  });
  return server;
}

/** A request of 2026-07-28 says all that there is to know of its client, and may bring answers. */
function requestOf(
  { mcpReq }: ServerContext,
  link: ClientLink,
  isModern: boolean,
): Omit<CallRequest, "name" | "written"> {
  const token = mcpReq._meta?.progressToken;
  const common = { ...link, id: mcpReq.id, progressToken: String(token).length > MAX_TOKEN_LENGTH ? undefined : token };
  if (!isModern) return { ...common, requestState: undefined, inputResponses: {} };
  const envelope = objectOf(mcpReq.envelope);
  const profile = {
    revision: SESSIONLESS_REVISION,
    answers: declaredKinds(envelope[CLIENT_CAPABILITIES_META_KEY]),
    logLevel: envelope[LOG_LEVEL_META_KEY] as string | undefined,
  };
  return { ...common, profile, requestState: mcpReq.requestState(), inputResponses: objectOf(mcpReq.inputResponses) };
}
