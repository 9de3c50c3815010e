// A kept-alive connection stays on its worker, and may carry a request for a session that another holds. Such a request
// is passed on whole to the holder's app, which checks its token like any other's. Where the holder is gone, the request
// is served here, and so gets its own protocol's answer for an unknown session.
import { Agent, type ClientRequest, request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { errorCodes, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { errorCode } from "../../errors/index.js";
import { workerOf } from "../access.js";
import { RequestError, sessionGone } from "../request-error.js";
import type { AppName, Workers } from "./contract.js";

/** Well within the 72 s for which the other end keeps an idle connection. */
const KEPT_ALIVE = new Agent({ keepAlive: true, timeout: 30_000 });

/** What a socket says when its worker has died. */
const GONE = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "EPIPE"];

export const socketPath = (folder: string, worker: number, app: AppName): string => join(folder, `${app[0]}${worker}`);

/** The socket of the other worker that made this session id or agent token, if another did. */
export function holderOf(id: unknown, { number, folder }: Workers, app: AppName = "server"): string | undefined {
  const holder = typeof id === "string" ? workerOf(id) : undefined;
  return holder === undefined || holder === number ? undefined : socketPath(folder, holder, app);
}

/** A holder that lives but can't be reached, as when file descriptors run out, still has the session. */
export function unreachable(error: unknown): RequestError {
  if (GONE.includes(errorCode(error) ?? "")) return sessionGone();
  return new RequestError("CAPACITY_REACHED", 503, "The worker that holds this session is too busy. Try again.");
}

export function requestTo(socket: string, method: string, path: string, headers: IncomingHttpHeaders): ClientRequest {
  return httpRequest({ socketPath: socket, agent: KEPT_ALIVE, method, path, headers });
}

/** These headers are about one connection. */
function endToEnd({ connection, "keep-alive": _, expect, ...headers }: IncomingHttpHeaders): IncomingHttpHeaders {
  return headers;
}

type Done = (error?: Error) => void;

/** Serves the request here if its holder is gone. */
function serveHere(error: unknown, done: Done): void {
  const refusal = unreachable(error);
  done(refusal.code === "SESSION_ERROR" ? undefined : refusal);
}

function forwardRequest(holder: string, request: FastifyRequest, reply: FastifyReply, done: Done): void {
  const { raw, method, routeOptions } = request;
  // The holder would hang up on such a body, which could be taken for its death.
  const tooLarge = (): Error => new errorCodes.FST_ERR_CTP_BODY_TOO_LARGE();
  if (Number(raw.headers["content-length"]) > routeOptions.bodyLimit) return void done(tooLarge());
  const onward = requestTo(holder, method, raw.url as string, endToEnd(raw.headers));
  let bodyTaken = false;
  let bytes = 0;
  const sendBody = (): void => {
    bodyTaken = true;
    raw.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > routeOptions.bodyLimit) onward.destroy();
    });
    raw.pipe(onward);
  };
  onward.once("socket", (socket) => (socket.connecting ? socket.once("connect", sendBody) : sendBody()));
  // The holder releases a new session whose id did not reach its client.
  reply.raw.once("close", () => reply.raw.writableFinished || onward.destroy());
  onward.once("response", (answer) => {
    const { "transfer-encoding": _, ...headers } = endToEnd(answer.headers);
    if (answer.headers.connection === "close") headers.connection = "close";
    reply.hijack().raw.writeHead(answer.statusCode as number, headers);
    // An event stream may be silent for long.
    if (!headers["content-length"]) reply.raw.flushHeaders();
    pipeline(answer, reply.raw, () => {});
  });
  onward.on("error", (error) => {
    if (!bodyTaken) return serveHere(error, done);
    raw.unpipe(onward).resume();
    if (!reply.sent && !reply.raw.destroyed) done(bytes > routeOptions.bodyLimit ? tooLarge() : unreachable(error));
  });
}

function forwardSocket(holder: string, { raw }: FastifyRequest, reply: FastifyReply, done: Done): void {
  const onward = connect(holder);
  const failed = (error: Error): void => serveHere(error, done);
  // Node has taken its own listener off a socket that asks for an upgrade.
  raw.socket.on("error", () => {});
  onward.once("error", failed).once("connect", () => {
    onward.off("error", failed);
    reply.hijack();
    if (raw.socket.destroyed) return void onward.destroy();
    const headers = raw.rawHeaders.map((text, at) => (at % 2 ? `${text}\r\n` : `${text}: `)).join("");
    onward.write(`${raw.method} ${raw.url} HTTP/1.1\r\n${headers}\r\n`, "latin1");
    onward.on("error", () => {}).once("close", () => raw.socket.destroySoon());
    raw.socket.once("close", () => onward.destroy());
    raw.socket.pipe(onward).pipe(raw.socket);
  });
}

/** Passes on each request whose agent token, `X-Session-Id` or `?session_id=` is another worker's. */
export function forwardToHolders(app: FastifyInstance, name: AppName, workers: Workers): void {
  app.addHook("onRequest", (request, reply, done) => {
    const { token } = request.params as { token?: string };
    const id = token ?? request.headers["x-session-id"] ?? (request.query as { session_id?: unknown }).session_id;
    const holder = holderOf(id, workers, name);
    if (!holder) done();
    else if (request.ws) forwardSocket(holder, request, reply, done);
    else forwardRequest(holder, request, reply, done);
  });
}
