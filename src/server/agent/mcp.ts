import { ErrorCode, LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { invalidArguments } from "../../backends/refusals.js";
import type { Episode } from "../../episode/episode.js";
import { toolInstructions, withTalkTools } from "../../episode/talk-tools.js";
import { jsonRpcRequestSchema } from "../../protocol/requests.js";
import { isJsonObject, type JsonObject } from "../../world/json.js";
import { blindCall } from "./blind-call.js";
import type { Pass } from "./passes.js";

type Answer = { readonly result: JsonObject } | { readonly error: { readonly code: number; readonly message: string } };

const TASK_PROMPT = { name: "task", description: "What the user asks of you." };

export const refusal = (code: number, message: string): Answer => ({ error: { code, message } });

/** Strict clients drop a message with half a surrogate pair, and then wait for ever. */
const text = (content: string): JsonObject => ({ type: "text", text: content.replace(/\p{Surrogate}/gu, "\uFFFD") });

function greeting(episode: Episode, { protocolVersion: asked }: JsonObject): JsonObject {
  const { name, version } = episode.scenario;
  return {
    protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.find((each) => each === asked) ?? LATEST_PROTOCOL_VERSION,
    capabilities: { tools: {}, prompts: {} },
    serverInfo: { name, version },
    // Most agents show their model these, and few fetch a prompt unasked.
    instructions: `${toolInstructions(episode)}\n\nThe user writes:\n${episode.opening?.request}`.trimStart(),
  };
}

async function callTool(pass: Pass, params: JsonObject, overLimit: string | undefined): Promise<Answer> {
  const { name } = params;
  const args = params.arguments ?? {};
  if (typeof name !== "string" || !isJsonObject(args)) {
    return refusal(ErrorCode.InvalidParams, "tools/call takes a name and an object of arguments.");
  }
  const { content, error } = overLimit ? invalidArguments(name, overLimit) : await blindCall(pass, name, args);
  return { result: { content: [text(content)], isError: error !== undefined } };
}

async function answer(pass: Pass, method: string, params: JsonObject, overLimit: string | undefined): Promise<Answer> {
  const { tools = [], request = "" } = pass.episode.opening ?? {};
  switch (method) {
    case "initialize":
      return { result: greeting(pass.episode, params) };
    case "ping":
      return { result: {} };
    case "tools/list": {
      const listed = withTalkTools(tools).map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
      }));
      return { result: { tools: listed } };
    }
    case "tools/call":
      return callTool(pass, params, overLimit);
    case "prompts/list":
      return { result: { prompts: [TASK_PROMPT] } };
    case "prompts/get":
      if (params.name !== TASK_PROMPT.name) return refusal(ErrorCode.InvalidParams, 'The only prompt is "task".');
      return { result: { messages: [{ role: "user", content: text(request) }] } };
    default:
      return refusal(ErrorCode.MethodNotFound, "Method not found");
  }
}

/**
 * The response to one MCP message; none to a notification. The token is the only state, so there is no MCP session,
 * and a client may reconnect at will. `overLimit` says why a call in this message must not be run.
 */
export async function respond(pass: Pass, message: unknown, overLimit?: string): Promise<JsonObject | undefined> {
  const { data } = jsonRpcRequestSchema.safeParse(message);
  if (!data) return { jsonrpc: "2.0", id: null, ...refusal(ErrorCode.InvalidRequest, "This is no JSON-RPC request.") };
  const { id, method, params } = data;
  if (id === undefined || id === null) return undefined;
  return { jsonrpc: "2.0", id, ...(await answer(pass, method, params ?? {}, overLimit)) };
}
