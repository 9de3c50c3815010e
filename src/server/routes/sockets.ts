import type { FastifyRequest } from "fastify";
import type { WebSocket } from "ws";
import { jsonObjectSchema } from "../../protocol/index.js";
import { isJsonObject, objectOf } from "../../world/index.js";
import { describeRoute, type MountContext, optionalSession, type Routes } from "../context.js";
import { handleJsonRpc, jsonRpcFailure } from "../dialects/json-rpc.js";
import { RequestError } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import { encodeJson } from "../transport/encode.js";
import { OVERSIZE_FACTOR, readRequest } from "../transport/read-request.js";
import { allocateFrame } from "../transport/text-frame.js";
import { holdsFrame } from "../workers/forward-rpc.js";

/** How one kind of socket answers a parsed frame, and how it sends an error. */
interface SocketProtocol {
  /** Gives the reply, or undefined to close the socket. */
  answer(
    context: MountContext,
    session: Session,
    frame: unknown,
    request: FastifyRequest,
    bytes: Buffer,
  ): Promise<object | undefined>;
  errorFrame(error: RequestError): object;
}

const openEnvProtocol: SocketProtocol = {
  async answer(context, session, frame, request, bytes) {
    const { type, data } = isJsonObject(frame) ? frame : { type: undefined, data: undefined };
    switch (type) {
      case "step":
        return { type: "observation", data: await session.step(data) };
      case "reset":
        return { type: "observation", data: await session.reset(data ?? {}) };
      case "state":
        return { type, data: session.state() };
      case "fork":
        return { type, data: await session.fork() };
      case "agent":
        return { type, data: await context.agentUrls.issue(session, request) };
      case "mcp": {
        const source = { request, bytes, framed: true };
        return { type, data: await handleJsonRpc(context, session.base, data, () => session, source) };
      }
      case "close":
        return undefined;
      default:
        throw new RequestError(
          "UNKNOWN_TYPE",
          422,
          'A frame is an object whose "type" is reset, step, state, fork, agent, mcp or close.',
        );
    }
  },
  errorFrame: ({ message, code }) => ({ type: "error", data: { message, code } }),
};

const jsonRpcProtocol: SocketProtocol = {
  answer: (context, session, frame, request, bytes) =>
    handleJsonRpc(context, session.base, frame, () => session, { request, bytes, framed: false }),
  errorFrame: jsonRpcFailure,
};

/** The session that the request names, which outlives the socket, or else a new one that ends with the socket. */
const sessionFor = (context: MountContext, request: FastifyRequest): Session | Promise<Session> =>
  optionalSession(context, request) ?? context.sessions.open(context.baseUrlOf(request), false);

/** Pauses the socket while its session opens. On a full server, other workers may take a moment to make room. */
async function whilePaused(socket: WebSocket, opening: Promise<Session>): Promise<Session> {
  socket.pause();
  const session = await opening.finally(() => socket.resume());
  if (socket.readyState === socket.CLOSED) void session.close();
  return session;
}

function attach(context: MountContext, request: FastifyRequest, socket: WebSocket, session: Session): void {
  session.checkOpen();
  if (session.attached) throw new RequestError("SESSION_ERROR", 409, "Another socket is attached to this session.");
  session.attached = true;
  context.drain.watch(session, socket, request.raw.socket);
  socket.on("close", () => {
    session.attached = false;
    session.usedSinceSweep = true;
    if (!session.id) void session.close();
  });
}

async function serveSocket(
  context: MountContext,
  protocol: SocketProtocol,
  socket: WebSocket,
  request: FastifyRequest,
): Promise<void> {
  let session: Session;
  try {
    const found = sessionFor(context, request);
    session = found instanceof Promise ? await whilePaused(socket, found) : found;
    attach(context, request, socket, session);
  } catch (error) {
    socket.send(JSON.stringify(protocol.errorFrame(context.toRequestError(error))));
    socket.close(1000);
    return;
  }
  context.pumps.add(socket, request.raw.socket, async (bytes) => {
    try {
      const frame = readRequest(bytes, context.limits, context.verbatim);
      const reply = await protocol.answer(
        context,
        session,
        frame instanceof Promise ? await frame : frame,
        request,
        bytes,
      );
      const encoded = reply && encodeJson(reply, allocateFrame);
      return encoded instanceof Promise ? await context.drain.waitFor(session, encoded) : encoded;
    } catch (error) {
      return encodeJson(protocol.errorFrame(context.toRequestError(error)), allocateFrame);
    }
  });
}

/** The WebSocket at `/ws`, and JSON-RPC at `/mcp` over both WebSocket and HTTP. */
export const socketRoutes: Routes = (app, context) => {
  const options = {
    websocket: true,
    preValidation: async (request: FastifyRequest) => void context.baseUrlOf(request),
  } as const;
  app.get("/ws", options, (socket, request) => serveSocket(context, openEnvProtocol, socket, request));
  app.get("/mcp", options, (socket, request) => serveSocket(context, jsonRpcProtocol, socket, request));

  const docs = describeRoute(context.mount, {
    summary: "Call one of OpenEnv's JSON-RPC methods. Errors come in the body, with status 200",
    body: jsonObjectSchema,
    reply: jsonObjectSchema,
    session: true,
  });
  const bodyLimit = context.limits.frame_bytes * OVERSIZE_FACTOR;
  const config = { jsonRpc: true, fromAgent: true, verbatim: context.verbatim };
  app.post("/mcp", { ...docs, bodyLimit, config }, (request) => {
    const framed = context.workers !== undefined && holdsFrame(request);
    const message = framed ? objectOf(request.body).data : request.body;
    const source = { request, bytes: request.bodyBytes, framed };
    return handleJsonRpc(context, context.baseUrlOf(request), message, () => optionalSession(context, request), source);
  });
};
