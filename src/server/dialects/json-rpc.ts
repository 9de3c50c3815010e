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
import { invalid, parseRequest, type RequestError } from "../request-error.js";
import { type Base, defaultTools, type Session } from "../sessions/session.js";
import { holderOf } from "../workers/forward.js";
import { forwardRpc, type RpcSource } from "../workers/forward-rpc.js";
import { callOnSession } from "./tool.js";

type Id = string | number | null;
type Answer =
  { readonly result: JsonObject } | { readonly error: { code: number; message: string; data?: JsonObject } };
export type JsonRpcResponse = { readonly jsonrpc: "2.0"; readonly id: Id } & Answer;

/** Those whose `session_id` is looked up. */
const SESSION_METHODS = ["openenv/session/close", "tools/list", "tools/call"];

const sessionParams = z.object({ session_id: z.string().nullish() });
const callParams = z.object({ name: z.string(), arguments: z.unknown().optional() });

export function jsonRpcFailure({ code, message }: RequestError, id: Id = null): JsonRpcResponse {
  const numbers: Partial<Record<typeof code, number>> = {
    INVALID_JSON: PARSE_ERROR,
    VALIDATION_ERROR: INVALID_PARAMS,
    EXECUTION_ERROR: INTERNAL_ERROR,
  };
  return { jsonrpc: "2.0", id, error: { code: numbers[code] ?? SERVER_ERROR, message, data: { code } } };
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

async function answer(
  { sessions }: ServerContext,
  base: Base,
  method: string,
  params: JsonObject,
  own: () => Session | undefined,
): Promise<Answer> {
  const named = (): Session | undefined => {
    const { session_id } = parseRequest(sessionParams, params);
    return typeof session_id === "string" ? sessions.find(base, session_id) : own();
  };
  const required = (): Session => {
    const session = named();
    if (session) return session;
    throw invalid(`${method} needs a session_id in its params. openenv/session/create gives one.`);
  };
  switch (method) {
    case "openenv/session/create":
      return { result: { session_id: (await sessions.open(base, true)).id } };
    case "openenv/session/close": {
      const session = required();
      await session.close();
      return { result: { session_id: session.id, closed: true } };
    }
    case "tools/list": {
      const tools = withTalkTools(await (named()?.tools() ?? defaultTools(base)));
      return {
        result: { tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })) },
      };
    }
    case "tools/call":
      return callTool(required(), params);
    default: {
      const known = "openenv/session/create, openenv/session/close, tools/list and tools/call";
      const message = `There is no method ${quote(method)} here, only ${known}. A standard MCP client needs an agent URL, from POST /agent.`;
      return { error: { code: METHOD_NOT_FOUND, message } };
    }
  }
}

/** OpenEnv's JSON-RPC. `own` gives the session that the transport names, if any. Never rejects. */
export async function handleJsonRpc(
  context: ServerContext,
  base: Base,
  message: unknown,
  own: () => Session | undefined,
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
    return { jsonrpc: "2.0", id, ...(await answer(context, base, method, params, own)) };
  } catch (error) {
    return jsonRpcFailure(context.explain(error), id);
  }
}
