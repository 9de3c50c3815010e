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
import { SESSIONLESS_REVISION } from "../constants.js";
import { valueForSdk, valueFromSdk } from "../sdk-numbers.js";
import type { ToolCallRequest } from "./client-call.js";
import type { ClientCalls } from "./client-calls.js";
import { type ClientContext, declaredKinds } from "./client-profile.js";

/** Each notification repeats the token, so a call with a longer one gets no progress. */
const MAX_TOKEN_LENGTH = 256;

/** Describes one of our MCP servers: `afterstate tools`, or an agent URL. */
export interface McpServerSpec {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** The capabilities to declare in addition to `tools`. */
  readonly capabilities: ServerCapabilities;
  /** Set if some tools come from another MCP server, which may send its caller progress, logs and questions. */
  readonly calls?: ClientCalls | undefined;
  tools(): JsonObject[] | Promise<JsonObject[]>;
  /**
   * Calls a tool, and returns its result as one text block. If it rejects, the error's message is sent to the client.
   */
  call(name: string, args: unknown, caller?: Caller): Promise<CallToolResult>;
  /** Returns the client's own arguments, for a server that gave the SDK stand-ins for them. */
  written?(args: JsonObject): unknown;
}

/** The SDK's server for one connection or one request, of any revision. */
export function sdkServer(spec: McpServerSpec, clientOf: (context: ServerContext) => ClientContext): Server {
  const { name, version, instructions, calls, tools, call } = spec;
  const capabilities = { tools: {}, ...(calls && { logging: {} }), ...spec.capabilities };
  const server = new Server({ name, version }, { capabilities, instructions });
  server.setRequestHandler("tools/list", async () => ({ tools: valueForSdk(await tools()) as Tool[] }));
  // This is middleware so that it gets the request as it was sent. The SDK's typed handler would drop an argument named
  // `__proto__`.
  server.use("tools/call", async ({ params }, context) => {
    const args = params?.arguments ?? {};
    if (typeof params?.name !== "string" || !isJsonObject(args)) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "tools/call takes a name and an object of arguments.");
    }
    const tool = params.name;
    const original = spec.written ? spec.written(args) : valueFromSdk(args);
    if (!calls) return call(tool, original);
    const isSessionless = server.getNegotiatedProtocolVersion() === SESSIONLESS_REVISION;
    const request = { ...requestOf(context, clientOf(context), isSessionless), name: tool, args: original };
    return valueForSdk(await calls.serve(request, (caller) => call(tool, original, caller)));
  });
  return server;
}

/** In 2026-07-28 each request carries its client's whole profile, and may also bring answers to questions. */
function requestOf(
  { mcpReq }: ServerContext,
  client: ClientContext,
  isSessionless: boolean,
): Omit<ToolCallRequest, "name" | "args"> {
  const token = mcpReq._meta?.progressToken;
  const common = {
    ...client,
    id: mcpReq.id,
    progressToken: String(token).length > MAX_TOKEN_LENGTH ? undefined : token,
  };
  if (!isSessionless) return { ...common, requestState: undefined, inputResponses: {} };
  const envelope = objectOf(mcpReq.envelope);
  const profile = {
    revision: SESSIONLESS_REVISION,
    questionKinds: declaredKinds(envelope[CLIENT_CAPABILITIES_META_KEY]),
    logLevel: envelope[LOG_LEVEL_META_KEY] as string | undefined,
  };
  return { ...common, profile, requestState: mcpReq.requestState(), inputResponses: objectOf(mcpReq.inputResponses) };
}
