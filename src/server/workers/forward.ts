// A kept-alive connection stays with one worker, but may carry a request for a session that another worker holds. The
// whole request is then forwarded to that worker, the holder, which checks its token as usual. If the holder has died,
// the request is served here, and so gets its protocol's usual error for an unknown session.
import { Agent, type ClientRequest, request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { errorCodes, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { errorCode } from "../../errors/index.js";
import { workerOfId } from "../access.js";
import { RequestError, sessionGone } from "../request-error.js";
import type { AppName, WorkerContext } from "./contract.js";

/** The timeout is well under the 72 s for which the other worker keeps an idle connection. */
const KEEP_ALIVE_AGENT = new Agent({ keepAlive: true, timeout: 30_000 });

/** The error codes that mean that the other worker has died. */
const DEAD_WORKER_CODES = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EPIPE"];

export const socketPath = (folder: string, worker: number, app: AppName): string => join(folder, `${app[0]}${worker}`);

/** The Unix socket of the worker that created this session id or agent token, or undefined if no other worker did. */
export function holderOf(id: unknown, { number, folder }: WorkerContext, app: AppName = "server"): string | undefined {
  const holder = typeof id === "string" ? workerOfId(id) : undefined;
  return holder === undefined || holder === number ? undefined : socketPath(folder, holder, app);
}

/**
 * The error for a failure to forward. A holder that is alive but unreachable, as when file descriptors run out, still
 * has the session, so the client is told to retry.
 */
export function forwardingError(error: unknown): RequestError {
  if (DEAD_WORKER_CODES.includes(errorCode(error) ?? "")) return sessionGone();
  return new RequestError("CAPACITY_REACHED", 503, "The worker that holds this session is too busy. Try again.");
}

export function requestTo(socket: string, method: string, path: string, headers: IncomingHttpHeaders): ClientRequest {
  return httpRequest({ socketPath: socket, agent: KEEP_ALIVE_AGENT, method, path, headers });
}

/** Removes the hop-by-hop headers, which apply to one connection only. */
function endToEndHeaders({
  connection,
  "keep-alive": _,
  expect,
  ...headers
}: IncomingHttpHeaders): IncomingHttpHeaders {
  return headers;
}

type Done = (error?: Error) => void;

/** After a failure to connect, serves the request here if its holder has died, and otherwise refuses it. */
function serveHere(error: unknown, done: Done): void {
  const refusal = forwardingError(error);
  done(refusal.code === "SESSION_ERROR" ? undefined : refusal);
}

function forwardRequest(holder: string, request: FastifyRequest, reply: FastifyReply, done: Done): void {
  const { raw, method, routeOptions } = request;
  // The holder would close the connection on a body that is too large, which would look as if it had died.
  const tooLarge = (): Error => new errorCodes.FST_ERR_CTP_BODY_TOO_LARGE();
  if (Number(raw.headers["content-length"]) > routeOptions.bodyLimit) return void done(tooLarge());
  const upstream = requestTo(holder, method, raw.url as string, endToEndHeaders(raw.headers));
  let bodyTaken = false;
  let bytes = 0;
  const sendBody = (): void => {
    bodyTaken = true;
    raw.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > routeOptions.bodyLimit) upstream.destroy();
    });
    raw.pipe(upstream);
  };
  upstream.once("socket", (socket) => (socket.connecting ? socket.once("connect", sendBody) : sendBody()));
  // Pass a disconnect on, so that the holder releases a new session whose id did not reach the client.
  reply.raw.once("close", () => reply.raw.writableFinished || upstream.destroy());
  upstream.once("response", (answer) => {
    const { "transfer-encoding": _, ...headers } = endToEndHeaders(answer.headers);
    if (answer.headers.connection === "close") headers.connection = "close";
    reply.hijack().raw.writeHead(answer.statusCode as number, headers);
    // An event stream may be silent for a long time, so send its headers now.
    if (!headers["content-length"]) reply.raw.flushHeaders();
    pipeline(answer, reply.raw, () => {});
  });
  upstream.on("error", (error) => {
    if (!bodyTaken) return serveHere(error, done);
    raw.unpipe(upstream).resume();
    if (!reply.sent && !reply.raw.destroyed) done(bytes > routeOptions.bodyLimit ? tooLarge() : forwardingError(error));
  });
}

function forwardSocket(holder: string, { raw }: FastifyRequest, reply: FastifyReply, done: Done): void {
  const upstream = connect(holder);
  const failed = (error: Error): void => serveHere(error, done);
  // Node has taken its own listener off a socket that asks for an upgrade.
  raw.socket.on("error", () => {});
  upstream.once("error", failed).once("connect", () => {
    upstream.off("error", failed);
    reply.hijack();
    if (raw.socket.destroyed) return void upstream.destroy();
    const headers = raw.rawHeaders.map((text, at) => (at % 2 ? `${text}\r\n` : `${text}: `)).join("");
    upstream.write(`${raw.method} ${raw.url} HTTP/1.1\r\n${headers}\r\n`, "latin1");
    upstream.on("error", () => {}).once("close", () => raw.socket.destroySoon());
    raw.socket.once("close", () => upstream.destroy());
    raw.socket.pipe(upstream).pipe(raw.socket);
  });
}

/** Forwards each request whose agent token, `X-Session-Id` or `?session_id=` belongs to another worker. */
export function forwardToHolders(app: FastifyInstance, name: AppName, workers: WorkerContext): void {
  app.addHook("onRequest", (request, reply, done) => {
    const { token } = request.params as { token?: string };
    const id = token ?? request.headers["x-session-id"] ?? (request.query as { session_id?: unknown }).session_id;
    const holder = holderOf(id, workers, name);
    if (!holder) done();
    else if (request.ws) forwardSocket(holder, request, reply, done);
    else forwardRequest(holder, request, reply, done);
  });
}
