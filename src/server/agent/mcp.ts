import type { IncomingHttpHeaders } from "node:http";
import { ProtocolError, ProtocolErrorCode, type Server, type TextContent } from "@modelcontextprotocol/server";
import { answerWithoutSession, type HttpAnswer, sdkServer } from "../../backends/mcp/serving/sdk-server.js";
import { toolInstructions, withTalkTools } from "../../episode/talk-tools.js";
import { jsonRpcRequestSchema } from "../../protocol/requests.js";
import type { JsonObject } from "../../world/json.js";
import { type BlindReply, blindCall } from "./blind-call.js";
import type { Pass } from "./passes.js";

const TASK_PROMPT = { name: "task", description: "What the user asks of you." };

/** What a client written by hand may leave out of `initialize`. */
const GREETING = { protocolVersion: "", capabilities: {}, clientInfo: { name: "", version: "" } };

/** Strict clients drop a message with half a surrogate pair, and then wait for ever. */
const text = (content: string): TextContent => ({ type: "text", text: content.replace(/\p{Surrogate}/gu, "\uFFFD") });

function agentServer({ episode, manner }: Pass, call: (name: string, args: JsonObject) => Promise<BlindReply>): Server {
  const { tools = [], request = "" } = episode?.opening ?? {};
  const talks = episode && manner !== "conversation";
  const server = sdkServer({
    name: episode?.scenario.name ?? "afterstate",
    version: episode?.scenario.version ?? "0",
    // Most agents show their model these, and few fetch a prompt unasked.
    instructions: talks
      ? `${toolInstructions(episode)}\n\nThe user writes:\n${request}`.trimStart()
      : (episode?.prompt().join("\n\n") ?? ""),
    capabilities: { prompts: {} },
    tools: () =>
      (talks ? withTalkTools(tools) : tools).map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
      })),
    async call(name, args) {
      const { content, error } = await call(name, args);
      return { content: [text(content)], isError: error !== undefined };
    },
  });
  server.setRequestHandler("prompts/list", () => ({ prompts: [TASK_PROMPT] }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    if (params.name === TASK_PROMPT.name) return { messages: [{ role: "user", content: text(request) }] };
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'The only prompt is "task".');
  });
  return server;
}

/**
 * The SDK refuses null where a key may be left out, and keys that it does not know. It would also refuse arguments
 * that are no object, a mistake that the episode must answer. So they are added to `written`, and the SDK sees where.
 */
function lenient(message: unknown, written: unknown[]): unknown {
  const { data } = jsonRpcRequestSchema.safeParse(message);
  if (!data) return message;
  const { jsonrpc, id, method } = data;
  let { params } = data;
  if (method === "initialize") params = { ...GREETING, ...params };
  if (method === "tools/call") params = { ...params, arguments: { at: written.push(params?.arguments) - 1 } };
  return { jsonrpc, method, ...(id !== undefined && id !== null && { id }), ...(params && { params }) };
}

/**
 * The answer to one MCP message or a batch. The token is the only state, so there is no MCP session, and a client may
 * reconnect at will.
 */
export async function respond(pass: Pass, headers: IncomingHttpHeaders, body: unknown): Promise<HttpAnswer> {
  // The SDK would send an exception's message to the agent. The app's error handler knows what may be said.
  const exceptions: unknown[] = [];
  const written: unknown[] = [];
  const call = (name: string, { at }: JsonObject): Promise<BlindReply> =>
    blindCall(pass, name, written[at as number]).catch((error) => {
      exceptions.push(error);
      return { content: "" };
    });
  const messages = Array.isArray(body) ? body.map((each) => lenient(each, written)) : lenient(body, written);
  const answer = await answerWithoutSession(() => agentServer(pass, call), headers, messages);
  if (exceptions.length > 0) throw exceptions[0];
  return answer;
}
