import type { FastifyRequest } from "fastify";
import type { WebSocket } from "ws";
import { jsonObjectSchema } from "../../protocol/index.js";
import { isJsonObject, objectOf } from "../../world/index.js";
import { documented, type MountContext, namedSession, type Routes } from "../context.js";
import { handleJsonRpc, jsonRpcFailure } from "../dialects/json-rpc.js";
import { RequestError } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import { encode } from "../transport/encode.js";
import { FRAME_SLACK, readRequest } from "../transport/read-request.js";
import { blankFrame } from "../transport/text-frame.js";
import { holdsFrame } from "../workers/forward-rpc.js";

/** How one kind of socket answers a parsed frame, and words a refusal. */
interface Talk {
  /** Undefined closes the socket. */
  answer(
    context: MountContext,
    session: Session,
    frame: unknown,
    request: FastifyRequest,
    bytes: Buffer,
  ): Promise<object | undefined>;
  refuse(error: RequestError): object;
}

const openEnvTalk: Talk = {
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
  refuse: ({ message, code }) => ({ type: "error", data: { message, code } }),
};

const jsonRpcTalk: Talk = {
  answer: (context, session, frame, request, bytes) =>
    handleJsonRpc(context, session.base, frame, () => session, { request, bytes, framed: false }),
  refuse: jsonRpcFailure,
};

/** The session that the request names, which outlives the socket, or else one that ends with it. */
const sessionFor = (context: MountContext, request: FastifyRequest): Session | Promise<Session> =>
  namedSession(context, request) ?? context.sessions.open(context.baseOf(request), false);

/** A full server's workers may take a moment to make room. Frames wait meanwhile. */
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
    session.used = true;
    if (!session.id) void session.close();
  });
}

async function serve(context: MountContext, talk: Talk, socket: WebSocket, request: FastifyRequest): Promise<void> {
  let session: Session;
  try {
    const found = sessionFor(context, request);
    session = found instanceof Promise ? await whilePaused(socket, found) : found;
    attach(context, request, socket, session);
  } catch (error) {
    socket.send(JSON.stringify(talk.refuse(context.explain(error))));
    socket.close(1000);
    return;
  }
  context.pumps.add(socket, request.raw.socket, async (bytes) => {
    try {
      const frame = readRequest(bytes, context.limits, context.verbatim);
      const reply = await talk.answer(context, session, frame instanceof Promise ? await frame : frame, request, bytes);
      const encoded = reply && encode(reply, blankFrame);
      return encoded instanceof Promise ? await context.drain.waitFor(session, encoded) : encoded;
    } catch (error) {
      return encode(talk.refuse(context.explain(error)), blankFrame);
    }
  });
}

/** `/ws`, and JSON-RPC at `/mcp` on a socket and over HTTP. */
export const socketRoutes: Routes = (app, context) => {
  const options = {
    websocket: true,
    preValidation: async (request: FastifyRequest) => void context.baseOf(request),
  } as const;
  app.get("/ws", { ...options }, (socket, request) => serve(context, openEnvTalk, socket, request));
  app.get("/mcp", { ...options }, (socket, request) => serve(context, jsonRpcTalk, socket, request));

  const docs = documented(context.mount, {
    summary: "OpenEnv's JSON-RPC; errors are in the body",
    body: jsonObjectSchema,
    reply: jsonObjectSchema,
    session: true,
  });
  const bodyLimit = context.limits.frame_bytes * FRAME_SLACK;
  const config = { jsonRpc: true, fromAgent: true, verbatim: context.verbatim };
  app.post("/mcp", { ...docs, bodyLimit, config }, (request) => {
    const framed = context.workers !== undefined && holdsFrame(request);
    const message = framed ? objectOf(request.body).data : request.body;
    const source = { request, bytes: request.bodyBytes, framed };
    return handleJsonRpc(context, context.baseOf(request), message, () => namedSession(context, request), source);
  });
};
