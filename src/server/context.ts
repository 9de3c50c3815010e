import type { FastifyBaseLogger, FastifyInstance, FastifyRequest, FastifySchema } from "fastify";
import { z } from "zod";
import { httpErrorSchema } from "../protocol/index.js";
import type { AgentUrls } from "./agent/agent-urls.js";
import type { Mount } from "./mounts.js";
import type { Readiness } from "./readiness.js";
import type { Drain } from "./replicas/drain.js";
import { invalid, publicError, RequestError } from "./request-error.js";
import type { Base, Session } from "./sessions/session.js";
import type { Sessions } from "./sessions/sessions.js";
import type { Limits } from "./settings/index.js";
import type { SocketPumps } from "./transport/socket-pump.js";
import type { Workers } from "./workers/contract.js";

/** What the routes share. */
export interface ServerContext {
  readonly limits: Limits;
  readonly sessions: Sessions;
  readonly agentUrls: AgentUrls;
  readonly pumps: SocketPumps;
  readonly readiness: Readiness;
  readonly drain: Drain;
  /** Set where this server is one of several workers. */
  readonly workers?: Workers | undefined;
  /** What a client is told of an error. */
  explain(error: unknown): RequestError;
  lostLogLines(): number;
}

/** The context of the routes under one mount. */
export interface MountContext extends ServerContext {
  readonly mount: Mount;
  /** One of the scenarios takes arguments verbatim. Only then is it worth noting which numbers are floats. */
  readonly verbatim: boolean;
  baseOf(request: FastifyRequest): Base;
}

export type Routes = (app: FastifyInstance, context: MountContext) => void;

export function explainer(log: FastifyBaseLogger): ServerContext["explain"] {
  return (error) => {
    const known = publicError(error);
    if (known?.code === "EXECUTION_ERROR" && known !== error)
      log.warn(`${known.message} "afterstate check" shows the cause.`);
    if (known) return known;
    // The message could quote anything; the frames say where to look.
    const frames =
      error instanceof Error ? error.stack?.split("\n").filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line)) : [];
    log.error({ frames }, "unexpected error");
    return new RequestError("EXECUTION_ERROR", 500, "The server failed unexpectedly. Its log says where.");
  };
}

/** The session that the request's header or query names, if it names one. */
export function namedSession({ sessions, baseOf }: MountContext, request: FastifyRequest): Session | undefined {
  const id = request.headers["x-session-id"] ?? (request.query as { session_id?: unknown }).session_id;
  const base = baseOf(request);
  return id === undefined ? undefined : sessions.find(base, String(id));
}

export function requiredSession(context: MountContext, request: FastifyRequest): Session {
  const session = namedSession(context, request);
  if (session) return session;
  throw invalid("Send the session's id as the X-Session-Id header or as ?session_id=. POST /reset gives one.", 400);
}

interface RouteDocs {
  readonly summary: string;
  readonly reply: z.ZodType;
  readonly body?: z.ZodType;
  readonly params?: z.ZodRawShape;
  /** Whether it takes a session's id. */
  readonly session?: boolean;
}

const sessionId = z.string().optional().describe("The id that POST /reset gave.");

/** Route options that describe a route in the OpenAPI document. Handlers do their own parsing, shared with the sockets. */
export function documented(
  { prefix, tag }: Mount,
  { summary, reply, body, params, session }: RouteDocs,
): { schema: FastifySchema } {
  const inPath = { ...(prefix && { scenario: z.string().meta({ examples: ["travel"] }) }), ...params };
  return {
    schema: {
      summary,
      tags: [tag],
      ...(body && { body }),
      ...(Object.keys(inPath).length > 0 && { params: z.object(inPath) }),
      ...(session && {
        headers: z.object({ "x-session-id": sessionId }),
        querystring: z.object({ session_id: sessionId }),
      }),
      response: { 200: reply, default: httpErrorSchema },
    },
  };
}
