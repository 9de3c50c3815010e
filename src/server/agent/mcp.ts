// Answers MCP messages at an agent URL, with the official SDK.
import { ProtocolError, ProtocolErrorCode, type Server, type TextContent } from "@modelcontextprotocol/server";
import type { FastifyReply } from "fastify";
import { validUnicode } from "../../backends/index.js";
import {
  answerPost,
  ClientCalls,
  type ClientContext,
  endSession,
  HttpReply,
  type McpServerSpec,
  sdkServer,
} from "../../backends/mcp/serving/index.js";
import { switchToToolInstructions, withTalkTools } from "../../episode/index.js";
import { jsonRpcRequestSchema } from "../../protocol/index.js";
import type { Limits } from "../settings/index.js";
import type { AgentGrant } from "./grant.js";
import { callHidingVerdict } from "./grant.js";

const TASK_PROMPT = { name: "task", description: "What the user asks of you." };

/** What a client written by hand may leave out of `initialize`. */
const INITIALIZE_DEFAULTS = { protocolVersion: "", capabilities: {}, clientInfo: { name: "", version: "" } };

const text = (content: string): TextContent => ({ type: "text", text: validUnicode(content) });

type CallHandlers = Pick<McpServerSpec, "calls" | "call" | "written">;

function agentServer({ episode, talkMode }: AgentGrant, handlers: CallHandlers, client: ClientContext): Server {
  const { tools = [], request = "" } = episode?.opening ?? {};
  const talksByTools = episode && talkMode !== "conversation";
  const offer: McpServerSpec = {
    name: episode?.scenario.name ?? "afterstate",
    version: episode?.scenario.version ?? "0",
    // The user's request goes into the instructions: most agents show those to their model, and few fetch a prompt.
    instructions: talksByTools
      ? `${switchToToolInstructions(episode)}\n\nThe user writes:\n${request}`.trimStart()
      : (episode?.prompt().join("\n\n") ?? ""),
    capabilities: { prompts: {} },
    tools: () =>
      (talksByTools ? withTalkTools(tools) : tools).map(({ name, description, inputSchema }) => ({
        name,
        description,
        inputSchema,
      })),
    ...handlers,
  };
  const server = sdkServer(offer, () => client);
  server.setRequestHandler("prompts/list", () => ({ prompts: [TASK_PROMPT] }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    if (params.name === TASK_PROMPT.name) return { messages: [{ role: "user", content: text(request) }] };
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'The only prompt is "task".');
  });
  return server;
}

/**
 * Normalises a message for the SDK, which refuses unknown keys and null for an optional one. It would also refuse
 * arguments that are not an object, but that is a mistake that the episode must answer. So the arguments are appended
 * to `written`, and the SDK sees only their index.
 */
function normalize(message: unknown, written: unknown[]): unknown {
  const { data } = jsonRpcRequestSchema.safeParse(message);
  if (!data) return message;
  const { jsonrpc, id, method } = data;
  let { params } = data;
  if (method === "initialize") params = { ...INITIALIZE_DEFAULTS, ...params };
  if (method === "tools/call") params = { ...params, arguments: { at: written.push(params?.arguments) - 1 } };
  return { jsonrpc, method, ...(id !== undefined && id !== null && { id }), ...(params && { params }) };
}

/** The relayed calls of each grant, kept for as long as the grant is. */
const callsByGrant = new WeakMap<AgentGrant, ClientCalls>();

/** Undefined when the episode's tools are not an MCP server's, since nothing is relayed then. */
function callsOf(grant: AgentGrant, { result_bytes }: Limits): ClientCalls | undefined {
  if (grant.episode?.relayTo && !callsByGrant.has(grant)) callsByGrant.set(grant, new ClientCalls(result_bytes));
  return callsByGrant.get(grant);
}

/** Answers one MCP message or a batch. The token names the episode, so a client may reconnect at will. */
export async function answerMcp(
  grant: AgentGrant,
  body: unknown,
  reply: FastifyReply,
  limits: Limits,
): Promise<FastifyReply> {
  // The SDK would send an exception's message to the agent, so exceptions are rethrown to the app's error handler
  // instead.
  const exceptions: unknown[] = [];
  const written: unknown[] = [];
  const calls = callsOf(grant, limits);
  const handlers: CallHandlers = {
    calls,
    written: ({ at }) => written[at as number],
    async call(name, args, caller) {
      const { content, error } = await callHidingVerdict(grant, name, args, caller).catch((thrown) => {
        exceptions.push(thrown);
        throw new ProtocolError(ProtocolErrorCode.InternalError, "The call failed.");
      });
      return { content: [text(content)], isError: error !== undefined };
    },
  };
  const messages = Array.isArray(body) ? body.map((each) => normalize(each, written)) : normalize(body, written);
  const channel = new HttpReply(reply);
  const exchange = { headers: reply.request.headers, body: messages, channel };
  const answer = await answerPost((client) => agentServer(grant, handlers, client), calls, exchange);
  if (exceptions.length > 0 && !channel.isStream) throw exceptions[0];
  return channel.end(answer);
}

/** Answers a DELETE, with which a client ends its MCP session. */
export function endMcpSession(grant: AgentGrant, reply: FastifyReply, limits: Limits): FastifyReply {
  return new HttpReply(reply).end(endSession(callsOf(grant, limits), reply.request.headers));
}
