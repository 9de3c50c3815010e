// OpenEnv's JSON-RPC methods at `/mcp`. They resemble MCP's, but a standard MCP client needs an agent URL.
import { z } from "zod";
import { withTalkTools } from "../../episode/index.js";
import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  quote,
  SERVER_ERROR,
  schemaProblemSummary,
} from "../../errors/index.js";
import { jsonRpcRequestSchema } from "../../protocol/index.js";
import { isExactNumber, isJsonObject, isNumber, type JsonObject, objectOf } from "../../world/index.js";
import type { ServerContext } from "../context.js";
import { invalidRequest, parseRequest, type RequestError } from "../request-error.js";
import { type BaseUrl, defaultTools, type Session } from "../sessions/session.js";
import { holderOf } from "../workers/forward.js";
import { forwardRpc, type RpcSource } from "../workers/forward-rpc.js";
import { callOnSession } from "./tool.js";

type Id = string | number | null;
type Answer =
  { readonly result: JsonObject } | { readonly error: { code: number; message: string; data?: JsonObject } };
export type JsonRpcResponse = { readonly jsonrpc: "2.0"; readonly id: Id } & Answer;

/** The methods that take a `session_id`, and so may have to be forwarded to another worker. */
const SESSION_METHODS = ["openenv/session/close", "tools/list", "tools/call"];

const sessionParams = z.object({ session_id: z.string().nullish() });
const callParams = z.object({ name: z.string(), arguments: z.unknown().optional() });

export function jsonRpcFailure({ code, message }: RequestError, id: Id = null): JsonRpcResponse {
  const rpcCodes: Partial<Record<typeof code, number>> = {
    INVALID_JSON: PARSE_ERROR,
    VALIDATION_ERROR: INVALID_PARAMS,
    EXECUTION_ERROR: INTERNAL_ERROR,
  };
  return { jsonrpc: "2.0", id, error: { code: rpcCodes[code] ?? SERVER_ERROR, message, data: { code } } };
}

async function callTool(session: Session, params: JsonObject): Promise<Answer> {
  const { name, arguments: args } = parseRequest(callParams, params);
  const { content, error, ending } = await session.run(() => callOnSession(session, name, args));
  const progress = { reward: ending?.reward ?? 0, done: ending !== undefined };
  // MCPToolClient raises only for a JSON-RPC error, and would take `isError` for a result.
  if (error)
    return {
      error: {
        code: error === "execution_error" ? SERVER_ERROR : INVALID_PARAMS,
        message: content,
        data: { error_type: error, ...progress },
      },
    };
  return { result: { content: [{ type: "text", text: content }], data: content, isError: false, ...progress } };
}

async function dispatch(
  { sessions }: ServerContext,
  base: BaseUrl,
  method: string,
  params: JsonObject,
  transportSession: () => Session | undefined,
): Promise<Answer> {
  const optionalSession = (): Session | undefined => {
    const { session_id } = parseRequest(sessionParams, params);
    return typeof session_id === "string" ? sessions.find(base, session_id) : transportSession();
  };
  const requiredSession = (): Session => {
    const session = optionalSession();
    if (session) return session;
    throw invalidRequest(`${method} needs a session_id in its params. openenv/session/create gives one.`);
  };
  switch (method) {
    case "openenv/session/create":
      return { result: { session_id: (await sessions.open(base, true)).id } };
    case "openenv/session/close": {
      const session = requiredSession();
      await session.close();
      return { result: { session_id: session.id, closed: true } };
    }
    case "tools/list": {
      const tools = withTalkTools(await (optionalSession()?.tools() ?? defaultTools(base)));
      return {
        result: { tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })) },
      };
    }
    case "tools/call":
      return callTool(requiredSession(), params);
    default: {
      const known = "openenv/session/create, openenv/session/close, tools/list and tools/call";
      const message = `There is no method ${quote(method)} here, only ${known}. A standard MCP client needs an agent URL, from POST /agent.`;
      return { error: { code: METHOD_NOT_FOUND, message } };
    }
  }
}

/**
 * Answers one message, and never rejects. `transportSession` gives the session of the socket or HTTP request, if it has
 * one.
 */
export async function handleJsonRpc(
  context: ServerContext,
  base: BaseUrl,
  message: unknown,
  transportSession: () => Session | undefined,
  source: RpcSource,
): Promise<JsonRpcResponse> {
  const given = isJsonObject(message) ? message.id : null;
  const id = typeof given === "string" || isNumber(given) ? (given as string | number) : null;
  const request = jsonRpcRequestSchema.safeParse(isExactNumber(id) ? { ...objectOf(message), id: null } : message);
  if (!request.success)
    return {
      jsonrpc: "2.0",
      id,
      error: { code: INVALID_REQUEST, message: schemaProblemSummary(jsonRpcRequestSchema, message) },
    };
  const { method } = request.data;
  const params = request.data.params ?? {};
  try {
    const { workers } = context;
    const holder = workers && SESSION_METHODS.includes(method) && holderOf(params.session_id, workers);
    if (holder) return (await forwardRpc(holder, base, source)) as JsonRpcResponse;
    return { jsonrpc: "2.0", id, ...(await dispatch(context, base, method, params, transportSession)) };
  } catch (error) {
    return jsonRpcFailure(context.toRequestError(error), id);
  }
}
