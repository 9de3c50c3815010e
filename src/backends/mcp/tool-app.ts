import { randomUUID } from "node:crypto";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import Fastify, { type FastifyInstance, type FastifyReply } from "fastify";
import { SERVER_ERROR } from "../../errors/rpc-codes.js";
import { messageBytes, type ToolServerOptions, type ToolSource, toolServer } from "./tool-server.js";

export interface ToolAppOptions extends ToolServerOptions {
  readonly maxSessions: number;
  /** A session with no request for this long is dropped, with its world. */
  readonly idleMs: number;
}

interface Session {
  readonly transport: StreamableHTTPServerTransport;
  readonly expiry: NodeJS.Timeout;
}

/** Serves a scenario's tools over Streamable HTTP at /mcp. `guard` adds access rules; the caller listens. */
export function toolApp(
  source: ToolSource,
  options: ToolAppOptions,
  guard?: (app: FastifyInstance) => void,
): FastifyInstance {
  const app = Fastify({
    bodyLimit: messageBytes(options.trusted),
    forceCloseConnections: true,
    // Such keys are only ever data here, and must get the same refusal from a tool as they do in process.
    onProtoPoisoning: "ignore",
    onConstructorPoisoning: "ignore",
  });
  guard?.(app);
  const sessions = new Map<string, Session>();

  const start = async (): Promise<Session> => {
    const id = randomUUID();
    const server = toolServer(source, options);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id, enableJsonResponse: true });
    const session = { transport, expiry: setTimeout(() => void transport.close(), options.idleMs).unref() };
    sessions.set(id, session);
    server.onclose = () => {
      clearTimeout(session.expiry);
      sessions.delete(id);
    };
    await server.connect(transport);
    return session;
  };

  app.get("/health", () => ({ status: "healthy", sessions: sessions.size }));
  // The server never speaks first, so it offers no event stream.
  app.get("/mcp", (_, reply) => refuse(reply.header("allow", "POST, DELETE"), 405, "Send messages with POST."));
  app.route({
    method: ["POST", "DELETE"],
    url: "/mcp",
    async handler(request, reply) {
      const id = request.headers["mcp-session-id"];
      if (id === undefined && !isInitializeRequest(request.body)) {
        return refuse(reply, 400, "Send initialize first, then its Mcp-Session-Id header with every request.");
      }
      if (id === undefined && sessions.size >= options.maxSessions) {
        return refuse(reply.header("retry-after", "1"), 503, `All ${options.maxSessions} sessions are in use.`);
      }
      const session = id === undefined ? await start() : sessions.get(String(id));
      if (!session) return refuse(reply, 404, "The session has ended or expired. Initialize a new one.");
      session.expiry.refresh();
      reply.hijack();
      try {
        await session.transport.handleRequest(request.raw, reply.raw, request.body);
      } finally {
        // A refused `initialize` gave out no id, so nobody could ever end its session.
        if (session.transport.sessionId === undefined) await session.transport.close();
      }
    },
  });
  app.addHook("onClose", async () => {
    await Promise.all([...sessions.values()].map(({ transport }) => transport.close()));
  });
  return app;
}

function refuse(reply: FastifyReply, status: number, message: string): FastifyReply {
  return reply.code(status).send({ jsonrpc: "2.0", id: null, error: { code: SERVER_ERROR, message } });
}
