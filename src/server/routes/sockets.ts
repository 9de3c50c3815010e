import type { FastifyRequest } from "fastify";
import type { WebSocket } from "ws";
import { jsonObjectSchema } from "../../protocol/requests.js";
import { isJsonObject } from "../../world/json.js";
import { documented, type MountContext, namedSession, type Routes } from "../context.js";
import { encode } from "../encode.js";
import { handleJsonRpc, jsonRpcFailure } from "../json-rpc.js";
import { FRAME_SLACK, readRequest } from "../read-request.js";
import { RequestError } from "../request-error.js";
import type { Session } from "../session.js";

/** How one kind of socket answers a parsed frame, and words a refusal. */
interface Talk {
  /** Undefined closes the socket. */
  answer(context: MountContext, session: Session, frame: unknown, request: FastifyRequest): Promise<object | undefined>;
  refuse(error: RequestError): object;
}

const openEnvTalk: Talk = {
  async answer(context, session, frame, request) {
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
      case "mcp":
        return { type, data: await handleJsonRpc(context, session.base, data, () => session) };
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
  answer: (context, session, frame) => handleJsonRpc(context, session.base, frame, () => session),
  refuse: jsonRpcFailure,
};

/** The session that the request names, which outlives the socket, or else one that ends with it. */
function attach(context: MountContext, request: FastifyRequest, socket: WebSocket): Session {
  const session = namedSession(context, request) ?? context.sessions.open(context.baseOf(request), false);
  if (session.attached) throw new RequestError("SESSION_ERROR", 409, "Another socket is attached to this session.");
  session.attached = true;
  context.drain.watch(session, socket, request.raw.socket);
  socket.on("close", () => {
    session.attached = false;
    session.used = true;
    if (!session.id) void session.close();
  });
  return session;
}

function serve(context: MountContext, talk: Talk, socket: WebSocket, request: FastifyRequest): void {
  let session: Session;
  try {
    session = attach(context, request, socket);
  } catch (error) {
    socket.send(JSON.stringify(talk.refuse(context.explain(error))));
    socket.close(1000);
    return;
  }
  context.pumps.add(socket, async (bytes) => {
    try {
      const frame = readRequest(bytes, context.limits, context.verbatim);
      const reply = await talk.answer(context, session, frame instanceof Promise ? await frame : frame, request);
      const encoded = reply && encode(reply);
      return encoded instanceof Promise ? await context.drain.waitFor(session, encoded) : encoded;
    } catch (error) {
      return encode(talk.refuse(context.explain(error)));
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
  app.post("/mcp", { ...docs, bodyLimit, config }, (request) =>
    handleJsonRpc(context, context.baseOf(request), request.body, () => namedSession(context, request)),
  );
};
