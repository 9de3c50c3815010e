import { randomUUID } from "node:crypto";
import {
  isInitializeRequest,
  isLegacyRequest,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { INVALID_REQUEST, PARSE_ERROR, SERVER_ERROR } from "../../../errors/index.js";
import { tryParseJson } from "../../../files/index.js";
import { isJsonObject, type Json, type JsonObject, objectOf } from "../../../world/index.js";
import { CANCEL_METHOD, SESSIONLESS_REVISION } from "../constants.js";
import { type ClientProfile, newProfile } from "./client-profile.js";
import { ACCEPTED, answerOf, answerPost, endSession, NO_SESSION, SESSION_HEADER, webRequest } from "./http-handlers.js";
import { HttpReply } from "./http-reply.js";
import { sdkServer } from "./sdk-server.js";
import {
  maxMessageBytes,
  openWorld,
  type ServedWorld,
  type ToolServerOptions,
  type ToolSource,
} from "./served-world.js";

export interface ToolAppOptions extends ToolServerOptions {
  /** The limit on sessions and named worlds together. */
  readonly maxSessions: number;
  /** A session or a named world with no request for this long is dropped. */
  readonly idleMs: number;
}

interface WorldSession {
  readonly world: ServedWorld;
  readonly profile: ClientProfile;
  /** The replies to the POSTs that are still unanswered, by their SDK request. */
  readonly replies: Map<object | undefined, HttpReply>;
  readonly transport: WebStandardStreamableHTTPServerTransport;
  readonly expiry: NodeJS.Timeout;
}

interface NamedWorld {
  readonly world: ServedWorld;
  readonly expiry: NodeJS.Timeout;
}

const MAX_BATCH_MESSAGES = 100;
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
  const app = Fastify({ bodyLimit: maxMessageBytes(options.trusted), forceCloseConnections: true });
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
    // The server sends messages only during a call, so it offers no standalone event stream.
    app.get(url, (_, reply) => refuse(reply.header("allow", "POST, DELETE"), 405, "Send messages with POST."));
  }
  app.route({ method: ["POST", "DELETE"], url: "/mcp", handler: (...given) => worlds.serveSession(...given) });
  app.route({ method: ["POST", "DELETE"], url: "/mcp/:name", handler: (...given) => worlds.serveNamed(...given) });
  app.addHook("onClose", () => worlds.close());
  return app;
}

class Worlds {
  readonly #sessions = new Map<string, WorldSession>();
  readonly #named = new Map<string, NamedWorld>();
  /**
   * The names of expired worlds. They are refused, so that a late client doesn't mistake a fresh world for the one that
   * it had changed.
   */
  readonly #expired = new Set<string>();
  readonly #closing = new Set<Promise<void>>();

  constructor(
    private readonly source: ToolSource,
    private readonly options: ToolAppOptions,
  ) {}

  get size(): number {
    return this.#sessions.size + this.#named.size;
  }

  async serveSession({ method, headers, body }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const request = webRequest(method, headers);
    const id = headers[SESSION_HEADER];
    if (id === undefined) {
      if (method === "POST" && !(await isLegacyRequest(request, body))) return refuseSessionless(reply, body);
      if (!isInitializeRequest(body)) {
        return refuse(reply, 400, "Send initialize first, then its Mcp-Session-Id header with every request.");
      }
      if (this.size >= this.options.maxSessions) return this.#refuseFull(reply);
    }
    const session = id === undefined ? await this.#startSession() : this.#sessions.get(String(id));
    const httpReply = new HttpReply(reply);
    if (!session) return httpReply.end(NO_SESSION);
    session.expiry.refresh();
    const { calls } = session.world;
    // Cancellations are kept from the SDK, which would leave the cancelled call's HTTP request open for ever.
    const isIntercepted = (message: unknown): boolean =>
      calls?.intercept(message, session.profile) === true || objectOf(message).method === CANCEL_METHOD;
    const intercepted = [body].flat().map(isIntercepted);
    if (intercepted.includes(true) && !intercepted.includes(false)) return httpReply.end(ACCEPTED);
    if (method === "POST") session.replies.set(request, httpReply);
    try {
      return httpReply.end(await answerOf(await session.transport.handleRequest(request, { parsedBody: body })));
    } finally {
      session.replies.delete(request);
      // A refused `initialize` gave out no id, so nobody could ever end its session.
      if (session.transport.sessionId === undefined) await session.transport.close();
    }
  }

  async serveNamed({ method, headers, body, params }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    const { name } = params as { name: string };
    if (!name) return refuse(reply, 404, "Use /mcp, or /mcp/NAME with a name of your choice.");
    const httpReply = new HttpReply(reply);
    if (method === "DELETE") {
      // Ending one session must not remove the world, which other clients may be using.
      const calls = headers[SESSION_HEADER] ? this.#named.get(name)?.world.calls : undefined;
      if (calls) return httpReply.end(endSession(calls, headers));
      this.#drop(name);
      return reply.send();
    }
    if (Array.isArray(body) && (body.length === 0 || body.length > MAX_BATCH_MESSAGES)) {
      return refuse(reply, 400, `A batch holds from 1 to ${MAX_BATCH_MESSAGES} messages.`, { code: INVALID_REQUEST });
    }
    if (this.#expired.has(name)) return refuse(reply, 404, "This world has expired. Use another name, or DELETE it.");
    if (!this.#named.has(name) && this.size >= this.options.maxSessions) return this.#refuseFull(reply);
    const { world, expiry } = this.#named.get(name) ?? this.#startNamed(name);
    expiry.refresh();
    return httpReply.end(
      await answerPost((client) => sdkServer(world, () => client), world.calls, { headers, body, channel: httpReply }),
    );
  }

  async close(): Promise<void> {
    for (const name of this.#named.keys()) this.#drop(name);
    await Promise.all([...this.#sessions.values()].map(({ transport }) => transport.close()));
    await Promise.all(this.#closing);
  }

  async #startSession(): Promise<WorldSession> {
    const id = randomUUID();
    const world = openWorld(this.source, this.options);
    const profile = newProfile();
    const replies: WorldSession["replies"] = new Map();
    const server = sdkServer(world, ({ http }) => ({ profile, channel: replies.get(http?.req) as HttpReply }));
    const settings = { sessionIdGenerator: () => id, enableJsonResponse: true };
    const transport = new WebStandardStreamableHTTPServerTransport(settings);
    const session = {
      world,
      profile,
      replies,
      transport,
      expiry: setTimeout(() => void transport.close(), this.options.idleMs).unref(),
    };
    this.#sessions.set(id, session);
    server.onclose = () => {
      clearTimeout(session.expiry);
      this.#sessions.delete(id);
      for (const reply of replies.values()) reply.end(NO_SESSION);
      this.#release(world);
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
    const named = {
      world: openWorld(this.source, this.options),
      expiry: setTimeout(expire, this.options.idleMs).unref(),
    };
    this.#named.set(name, named);
    return named;
  }

  #drop(name: string): void {
    const { world, expiry } = this.#named.get(name) ?? {};
    clearTimeout(expiry);
    if (world) this.#release(world);
    this.#named.delete(name);
    this.#expired.delete(name);
  }

  #release(world: ServedWorld): void {
    const closing = world.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  #refuseFull(reply: FastifyReply): FastifyReply {
    return refuse(reply.header("retry-after", "1"), 503, `All ${this.options.maxSessions} sessions are in use.`);
  }
}

/**
 * Refuses a sessionless client at /mcp, where all such clients would share one world. One that can negotiate falls back
 * to a revision with sessions.
 */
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
