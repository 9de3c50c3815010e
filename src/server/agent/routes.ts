import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { CONVERSATION_OVER_TEXT } from "../../episode/index.js";
import { INVALID_REQUEST, PARSE_ERROR } from "../../errors/index.js";
import { usesVerbatimArguments } from "../../scenario/index.js";
import { type AccessRules, guardAccess } from "../access.js";
import type { ServerContext } from "../context.js";
import type { RequestError } from "../request-error.js";
import type { Limits } from "../settings/index.js";
import { httpApp } from "../transport/http-app.js";
import { OVERSIZE_FACTOR, readRequest } from "../transport/read-request.js";
import { type AgentGrant, type AgentGrants, agentPath, isRunning } from "./grant.js";

const refuse = (reply: FastifyReply, status: number, message: string, code = INVALID_REQUEST): FastifyReply =>
  reply.code(status).send({ jsonrpc: "2.0", id: null, error: { code, message } });

/** This reply is the same for an unknown token and for every kind of ending, so that it reveals nothing. */
const notFound = (reply: FastifyReply): FastifyReply =>
  refuse(reply, 404, `${CONVERSATION_OVER_TEXT} This URL opens nothing.`);

async function handlePost(
  grant: AgentGrant,
  request: FastifyRequest,
  reply: FastifyReply,
  limits: Limits,
): Promise<unknown> {
  const verbatim = grant.episode && usesVerbatimArguments(grant.episode.scenario);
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
  const { answerMcp } = await import("./mcp.js");
  return answerMcp(grant, message, reply, limits);
}

/** Serves MCP over Streamable HTTP at each grant's URL. The token in the path takes the place of the server's token. */
export async function addAgentRoutes(app: FastifyInstance, grants: AgentGrants, limits: Limits): Promise<void> {
  const grantOf = ({ params }: FastifyRequest): AgentGrant | undefined => {
    const grant = grants.get((params as { token: string }).token);
    return grant && (!grant.episode || isRunning(grant.episode)) ? grant : undefined;
  };
  await app.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", { parseAs: "buffer" }, async (_: unknown, body: Buffer) => body);
    scope.route({
      method: ["GET", "POST", "DELETE"],
      url: agentPath(":token"),
      config: { access: "anyone" },
      schema: { hide: true },
      bodyLimit: limits.frame_bytes * OVERSIZE_FACTOR,
      // This runs before the body is read, so that a client without a token can't make the server buffer one.
      async onRequest(request, reply) {
        const grant = grantOf(request);
        if (request.method === "DELETE" && request.headers["mcp-session-id"]) {
          // A client that ends its session after its episode has done nothing wrong.
          if (!grant) return reply.send();
          if (grant.episode?.relayTo) return (await import("./mcp.js")).endMcpSession(grant, reply, limits);
        }
        if (!grant) return notFound(reply);
        // The server sends messages only during a call, so it offers no event stream on GET.
        if (request.method !== "POST") return refuse(reply.header("allow", "POST"), 405, "Send messages with POST.");
      },
      handler(request, reply) {
        const grant = grantOf(request);
        return grant ? handlePost(grant, request, reply, limits) : notFound(reply);
      },
    });
  });
}

/** An app that serves agent URLs and nothing else, not yet listening. */
export async function agentApp(
  grants: AgentGrants,
  { limits, toRequestError }: Pick<ServerContext, "limits" | "toRequestError">,
  { host, allowedHosts, allowedOrigins }: AccessRules = {},
): Promise<FastifyInstance> {
  const app = httpApp(limits, toRequestError, "Only agent URLs are served here.");
  guardAccess(app, { host, allowedHosts, allowedOrigins, allowAnonymous: true });
  await addAgentRoutes(app, grants, limits);
  return app;
}
