import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { CONVERSATION_OVER_TEXT } from "../../episode/index.js";
import { INVALID_REQUEST, PARSE_ERROR } from "../../errors/index.js";
import { takesVerbatim } from "../../scenario/index.js";
import { type AccessRules, guardAccess } from "../access.js";
import type { ServerContext } from "../context.js";
import type { RequestError } from "../request-error.js";
import type { Limits } from "../settings/index.js";
import { httpApp } from "../transport/http-app.js";
import { FRAME_SLACK, readRequest } from "../transport/read-request.js";
import { type AgentGrant, agentPath, isRunning, type Passes } from "./grant.js";

const refuse = (reply: FastifyReply, status: number, message: string, code = INVALID_REQUEST): FastifyReply =>
  reply.code(status).send({ jsonrpc: "2.0", id: null, error: { code, message } });

/** The same for a token that never was, and for every way in which an episode ends. */
const gone = (reply: FastifyReply): FastifyReply =>
  refuse(reply, 404, `${CONVERSATION_OVER_TEXT} This URL opens nothing.`);

async function exchange(
  pass: AgentGrant,
  request: FastifyRequest,
  reply: FastifyReply,
  limits: Limits,
): Promise<unknown> {
  const verbatim = pass.episode && takesVerbatim(pass.episode.scenario);
  let message: unknown;
  try {
    message = await readRequest((request.body as Buffer | undefined) ?? Buffer.alloc(0), limits, verbatim);
  } catch (error) {
    const { code, message: problem } = error as RequestError;
    return refuse(reply, 400, problem, code === "INVALID_JSON" ? PARSE_ERROR : INVALID_REQUEST);
  }
  const messages = Array.isArray(message) ? message : [message];
  if (messages.length === 0 || messages.length > limits.batch_calls) {
    return refuse(reply, 400, `A batch holds from 1 to ${limits.batch_calls} messages (batch_calls).`);
  }
  // The SDK is loaded by the first agent, not by every start of the server.
  const { respond } = await import("./mcp.js");
  return respond(pass, message, reply, limits);
}

/** MCP over Streamable HTTP at each pass's URL. The token in the path stands in for the server's. */
export async function addAgentRoutes(app: FastifyInstance, passes: Passes, limits: Limits): Promise<void> {
  const passOf = ({ params }: FastifyRequest): AgentGrant | undefined => {
    const pass = passes.get((params as { token: string }).token);
    return pass && (!pass.episode || isRunning(pass.episode)) ? pass : undefined;
  };
  await app.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", { parseAs: "buffer" }, async (_: unknown, body: Buffer) => body);
    scope.route({
      method: ["GET", "POST", "DELETE"],
      url: agentPath(":token"),
      config: { access: "anyone" },
      schema: { hide: true },
      bodyLimit: limits.frame_bytes * FRAME_SLACK,
      // Before the body is read, so that a stranger can't make the server hold one.
      async onRequest(request, reply) {
        const pass = passOf(request);
        if (request.method === "DELETE" && request.headers["mcp-session-id"]) {
          // A client that ends its session after its episode has done nothing wrong.
          if (!pass) return reply.send();
          if (pass.episode?.relayTo) return (await import("./mcp.js")).hangUp(pass, reply, limits);
        }
        if (!pass) return gone(reply);
        // The server speaks only in the middle of a call, so it offers no event stream of its own.
        if (request.method !== "POST") return refuse(reply.header("allow", "POST"), 405, "Send messages with POST.");
      },
      handler(request, reply) {
        const pass = passOf(request);
        return pass ? exchange(pass, request, reply, limits) : gone(reply);
      },
    });
  });
}

/** An app that serves agent URLs and nothing else, not yet listening. */
export async function agentApp(
  passes: Passes,
  { limits, explain }: Pick<ServerContext, "limits" | "explain">,
  { host, allowedHosts, allowedOrigins }: AccessRules = {},
): Promise<FastifyInstance> {
  const app = httpApp(limits, explain, "Only agent URLs are served here.");
  guardAccess(app, { host, allowedHosts, allowedOrigins, allowAnonymous: true });
  await addAgentRoutes(app, passes, limits);
  return app;
}
