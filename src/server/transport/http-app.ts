import type { Socket } from "node:net";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { stringifyJson } from "../../world/index.js";
import type { ServerContext } from "../context.js";
import { jsonRpcFailure } from "../dialects/json-rpc.js";
import { invalidRequest, type RequestError, readJson, tooLarge } from "../request-error.js";
import type { Limits } from "../settings/index.js";
import { readRequest } from "./read-request.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route answers a bad body with HTTP 200 and a JSON-RPC error. */
    jsonRpc?: boolean;
    /** The body may carry what an agent wrote. See `readRequest`. */
    fromAgent?: boolean;
    /** The body may be for a scenario that takes arguments verbatim. */
    verbatim?: boolean;
  }
  interface FastifyRequest {
    /** The unparsed body. It is set only on a JSON-RPC route. */
    bodyBytes?: Buffer;
  }
}

/** Rewords one of Fastify's own 4xx errors. They quote the URL, which may hold a session id. */
function fromFastifyError(error: unknown, limits: Limits): RequestError | undefined {
  const { code, statusCode = 500 } = (error ?? {}) as { code?: string; statusCode?: number };
  if (code === "FST_ERR_CTP_BODY_TOO_LARGE") return tooLarge(limits);
  return statusCode < 500 ? invalidRequest(`The request is malformed (${code ?? "HTTP"}).`, statusCode) : undefined;
}

function sendError(reply: FastifyReply, { status, message, code }: RequestError): void {
  if (status === 503) reply.header("retry-after", "1");
  reply.code(status).send({ detail: message, code });
}

/** Parses bodies of any content type, so that `curl -d` works. The Origin check keeps out forms on other sites. */
export function readBodiesAsJson(app: FastifyInstance, limits: Limits): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (request: FastifyRequest, body: Buffer) => {
    if (body.length === 0) return undefined;
    const { fromAgent, verbatim, jsonRpc } = request.routeOptions.config;
    if (jsonRpc) request.bodyBytes = body;
    return fromAgent ? readRequest(body, limits, verbatim) : readJson(body, limits);
  });
}

/**
 * Starts a pipelined HTTP request only after the previous reply has been sent, and stops reading a connection on which
 * too many are waiting. Node would run them all at once, and buffer every reply for a client that never reads.
 */
function serializePipelinedRequests(app: FastifyInstance, limits: Limits): void {
  const queues = new WeakMap<Socket, { waiting: number }>();
  const queueOf = (socket: Socket): { waiting: number } => {
    const known = queues.get(socket);
    if (known) return known;
    const queue = { waiting: 0 };
    queues.set(socket, queue);
    // Node resumes the connection after each request that it has parsed.
    socket.on("resume", () => queue.waiting >= limits.unanswered_frames && socket.pause());
    return queue;
  };

  app.addHook("onRequest", ({ raw: { socket } }, { raw: response }, done) => {
    // A response is given the socket when all earlier ones have been written.
    if (response.socket) return done();
    const queue = queueOf(socket);
    if (++queue.waiting >= limits.unanswered_frames) socket.pause();
    response.once("socket", () => {
      if (queue.waiting-- === limits.unanswered_frames) socket.resume();
      setImmediate(done);
    });
  });
}

/** Creates a Fastify app that reads every body as JSON within the limits, and sends every error as `{detail}`. */
export function httpApp(
  limits: Limits,
  toRequestError: ServerContext["toRequestError"],
  notFoundHint = "/docs lists them.",
): FastifyInstance {
  const app = Fastify({
    // Fastify's own log lines hold URLs, which can hold session ids.
    logger: false,
    bodyLimit: limits.frame_bytes,
    forceCloseConnections: true,
    requestTimeout: 60_000,
    exposeHeadRoutes: false,
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true, maxParamLength: 4096 },
    frameworkErrors: (error, _, reply) =>
      sendError(reply as FastifyReply, fromFastifyError(error, limits) ?? toRequestError(error)),
  });
  app.setValidatorCompiler(() => () => true);
  app.setSerializerCompiler(() => (data) => stringifyJson(data));
  serializePipelinedRequests(app, limits);
  readBodiesAsJson(app, limits);
  app.setErrorHandler((error, request, reply) => {
    const refusal = fromFastifyError(error, limits) ?? toRequestError(error);
    if (request.routeOptions.config.jsonRpc && refusal.status !== 404) reply.code(200).send(jsonRpcFailure(refusal));
    else sendError(reply, refusal);
  });
  app.setNotFoundHandler((_, reply) => reply.code(404).send({ detail: `There is no such route. ${notFoundHint}` }));
  return app;
}
