import { ProtocolError, ProtocolErrorCode, type Server, type TextContent } from "@modelcontextprotocol/server";
import type { FastifyReply } from "fastify";
import { validUnicode } from "../../backends/index.js";
import {
  answerPost,
  ClientCalls,
  type ClientLink,
  endSession,
  HttpReply,
  sdkServer,
  type ToolOffer,
} from "../../backends/mcp/serving/index.js";
import { toolInstructions, withTalkTools } from "../../episode/index.js";
import { jsonRpcRequestSchema } from "../../protocol/index.js";
import type { Limits } from "../settings/index.js";
import type { AgentGrant } from "./grant.js";
import { callHidingVerdict } from "./grant.js";

const TASK_PROMPT = { name: "task", description: "What the user asks of you." };

/** What a client written by hand may leave out of `initialize`. */
const GREETING = { protocolVersion: "", capabilities: {}, clientInfo: { name: "", version: "" } };

const text = (content: string): TextContent => ({ type: "text", text: validUnicode(content) });

type Calling = Pick<ToolOffer, "calls" | "call" | "written">;

function agentServer({ episode, manner }: AgentGrant, calling: Calling, link: ClientLink): Server {
  const { tools = [], request = "" } = episode?.opening ?? {};
  const talks = episode && manner !== "conversation";
  const offer: ToolOffer = {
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
    ...calling,
  };
  const server = sdkServer(offer, () => link);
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

/** They last as long as their pass. */
const callsOfPasses = new WeakMap<AgentGrant, ClientCalls>();

/** Undefined where no tool is a server's, so that nothing is ever relayed. */
function callsOf(pass: AgentGrant, { result_bytes }: Limits): ClientCalls | undefined {
  if (pass.episode?.relayTo && !callsOfPasses.has(pass)) callsOfPasses.set(pass, new ClientCalls(result_bytes));
  return callsOfPasses.get(pass);
}

/** Answers one MCP message or a batch. The token names the episode, so a client may reconnect at will. */
export async function respond(
  pass: AgentGrant,
  body: unknown,
  reply: FastifyReply,
  limits: Limits,
): Promise<FastifyReply> {
  // The SDK would send an exception's message to the agent. The app's error handler knows what may be said.
  const exceptions: unknown[] = [];
  const written: unknown[] = [];
  const calls = callsOf(pass, limits);
  const calling: Calling = {
    calls,
    written: ({ at }) => written[at as number],
    async call(name, args, caller) {
      const { content, error } = await callHidingVerdict(pass, name, args, caller).catch((thrown) => {
        exceptions.push(thrown);
        throw new ProtocolError(ProtocolErrorCode.InternalError, "The call failed.");
      });
      return { content: [text(content)], isError: error !== undefined };
    },
  };
  const messages = Array.isArray(body) ? body.map((each) => lenient(each, written)) : lenient(body, written);
  const wayBack = new HttpReply(reply);
  const exchange = { headers: reply.request.headers, body: messages, wayBack };
  const answer = await answerPost((link) => agentServer(pass, calling, link), calls, exchange);
  if (exceptions.length > 0 && !wayBack.isStream) throw exceptions[0];
  return wayBack.end(answer);
}

/** Answers a DELETE that names a session. */
export function hangUp(pass: AgentGrant, reply: FastifyReply, limits: Limits): FastifyReply {
  return new HttpReply(reply).end(endSession(callsOf(pass, limits), reply.request.headers));
}
