import { randomUUID } from "node:crypto";
import {
  isInitializeRequest,
  isLegacyRequest,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { INVALID_REQUEST, PARSE_ERROR, SERVER_ERROR } from "../../../errors/rpc-codes.js";
import { tryParseJson } from "../../../files/json-text.js";
import { isJsonObject, type Json, type JsonObject } from "../../../world/json.js";
import { SESSIONLESS_REVISION } from "../server-config.js";
import { answerWithoutSession, sdkServer, type ToolOffer, webRequest } from "./sdk-server.js";
import { messageBytes, openWorld, type ToolServerOptions, type ToolSource } from "./tool-server.js";

export interface ToolAppOptions extends ToolServerOptions {
  /** Sessions and named worlds together. */
  readonly maxSessions: number;
  /** A session or a named world with no request for this long is dropped. */
  readonly idleMs: number;
}

interface Session {
  readonly transport: WebStandardStreamableHTTPServerTransport;
  readonly expiry: NodeJS.Timeout;
}

interface NamedWorld {
  readonly offer: ToolOffer;
  readonly expiry: NodeJS.Timeout;
}

const MAX_BATCH = 100;
const MAX_EXPIRED_NAMES = 100_000;

/**
 * Serves a scenario's tools over Streamable HTTP: a world for each session at /mcp, and a world for each name at
 * /mcp/NAME, for clients that have no sessions. `guard` adds access rules; the caller listens.
 */
export function toolApp(
  source: ToolSource,
  options: ToolAppOptions,
  guard?: (app: FastifyInstance) => void,
): FastifyInstance {
  const app = Fastify({ bodyLimit: messageBytes(options.trusted), forceCloseConnections: true });
  guard?.(app);
  const worlds = new Worlds(source, options);
  // Fastify's own parser refuses a DELETE that names JSON and has no body, which is what Python's clients send.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, async (_: unknown, text: string) => tryParseJson(text));
  app.addHook("preHandler", async ({ method, body, is404 }, reply) => {
    if (method === "POST" && body === undefined && !is404) {
      return refuse(reply, 400, "The request is not valid JSON.", { code: PARSE_ERROR });
    }
  });

  app.get("/health", () => ({ status: "healthy", sessions: worlds.size }));
  for (const url of ["/mcp", "/mcp/:name"]) {
    // The server never speaks first, so it offers no event stream.
    app.get(url, (_, reply) => refuse(reply.header("allow", "POST, DELETE"), 405, "Send messages with POST."));
  }
  app.route({ method: ["POST", "DELETE"], url: "/mcp", handler: (...given) => worlds.serveSession(...given) });
  app.route({ method: ["POST", "DELETE"], url: "/mcp/:name", handler: (...given) => worlds.serveNamed(...given) });
  app.addHook("onClose", () => worlds.close());
  return app;
}

class Worlds {
  readonly #sessions = new Map<string, Session>();
  readonly #named = new Map<string, NamedWorld>();
  /** A client that comes back late must not take a fresh world for the one that it had changed. */
  readonly #expired = new Set<string>();

  constructor(
    private readonly source: ToolSource,
    private readonly options: ToolAppOptions,
  ) {}

  get size(): number {
    return this.#sessions.size + this.#named.size;
  }

  async serveSession({ method, headers, body }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const request = webRequest(method, headers);
    const id = headers["mcp-session-id"];
    if (id === undefined) {
      if (method === "POST" && !(await isLegacyRequest(request, body))) return refuseSessionless(reply, body);
      if (!isInitializeRequest(body)) {
        return refuse(reply, 400, "Send initialize first, then its Mcp-Session-Id header with every request.");
      }
      if (this.size >= this.options.maxSessions) return this.#refuseFull(reply);
    }
    const session = id === undefined ? await this.#startSession() : this.#sessions.get(String(id));
    if (!session) return refuse(reply, 404, "The session has ended or expired. Initialize a new one.");
    session.expiry.refresh();
    try {
      const response = await session.transport.handleRequest(request, { parsedBody: body });
      return reply
        .code(response.status)
        .headers(Object.fromEntries(response.headers))
        .send(await response.text());
    } finally {
      // A refused `initialize` gave out no id, so nobody could ever end its session.
      if (session.transport.sessionId === undefined) await session.transport.close();
    }
  }

  async serveNamed({ method, headers, body, params }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const { name } = params as { name: string };
    if (!name) return refuse(reply, 404, "Use /mcp, or /mcp/NAME with a name of your choice.");
    if (method === "DELETE") {
      this.#drop(name);
      return reply.send();
    }
    if (Array.isArray(body) && (body.length === 0 || body.length > MAX_BATCH)) {
      return refuse(reply, 400, `A batch holds from 1 to ${MAX_BATCH} messages.`, { code: INVALID_REQUEST });
    }
    if (this.#expired.has(name)) return refuse(reply, 404, "This world has expired. Use another name, or DELETE it.");
    if (!this.#named.has(name) && this.size >= this.options.maxSessions) return this.#refuseFull(reply);
    const { offer, expiry } = this.#named.get(name) ?? this.#startNamed(name);
    expiry.refresh();
    const answer = await answerWithoutSession(() => sdkServer(offer), headers, body);
    return reply.code(answer.status).type(answer.type).send(answer.body);
  }

  async close(): Promise<void> {
    for (const name of this.#named.keys()) this.#drop(name);
    await Promise.all([...this.#sessions.values()].map(({ transport }) => transport.close()));
  }

  async #startSession(): Promise<Session> {
    const id = randomUUID();
    const server = sdkServer(openWorld(this.source, this.options));
    const settings = { sessionIdGenerator: () => id, enableJsonResponse: true };
    const transport = new WebStandardStreamableHTTPServerTransport(settings);
    const session = { transport, expiry: setTimeout(() => void transport.close(), this.options.idleMs).unref() };
    this.#sessions.set(id, session);
    server.onclose = () => {
      clearTimeout(session.expiry);
      this.#sessions.delete(id);
    };
    await server.connect(transport);
    return session;
  }

  #startNamed(name: string): NamedWorld {
    const expire = (): void => {
      this.#drop(name);
      this.#expired.add(name);
      const [oldest = ""] = this.#expired;
      if (this.#expired.size > MAX_EXPIRED_NAMES) this.#expired.delete(oldest);
    };
    const offer = openWorld(this.source, this.options);
    const world = { offer, expiry: setTimeout(expire, this.options.idleMs).unref() };
    this.#named.set(name, world);
    return world;
  }

  #drop(name: string): void {
    clearTimeout(this.#named.get(name)?.expiry);
    this.#named.delete(name);
    this.#expired.delete(name);
  }

  #refuseFull(reply: FastifyReply): FastifyReply {
    return refuse(reply.header("retry-after", "1"), 503, `All ${this.options.maxSessions} sessions are in use.`);
  }
}

/** Served here, all such clients would share one world. A client that can negotiate takes a session instead. */
function refuseSessionless(reply: FastifyReply, body: unknown): FastifyReply {
  const message =
    `This address gives each session a world of its own, and MCP ${SESSIONLESS_REVISION} has no sessions. ` +
    "Use /mcp/NAME, with a name of your choice for each world.";
  const requested = String(reply.request.headers["mcp-protocol-version"] ?? SESSIONLESS_REVISION);
  const data = { supported: SUPPORTED_PROTOCOL_VERSIONS, requested };
  const id = isJsonObject(body) ? body.id : null;
  return refuse(reply, 400, message, { code: ProtocolErrorCode.UnsupportedProtocolVersion, data }, id);
}

function refuse(
  reply: FastifyReply,
  status: number,
  message: string,
  more?: JsonObject,
  id: Json = null,
): FastifyReply {
  return reply.code(status).send({ jsonrpc: "2.0", id, error: { code: SERVER_ERROR, message, ...more } });
}
