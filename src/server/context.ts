// The state that route handlers share, and the helpers that most of them use.
import type { FastifyBaseLogger, FastifyInstance, FastifyRequest, FastifySchema } from "fastify";
import { z } from "zod";
import { httpErrorSchema } from "../protocol/index.js";
import type { AgentUrls } from "./agent/agent-urls.js";
import type { Mount } from "./mounts.js";
import type { Readiness } from "./readiness.js";
import type { Drain } from "./replicas/drain.js";
import { invalidRequest, publicError, RequestError } from "./request-error.js";
import type { BaseUrl, Session } from "./sessions/session.js";
import type { Sessions } from "./sessions/sessions.js";
import type { Limits } from "./settings/index.js";
import type { SocketPumps } from "./transport/socket-pump.js";
import type { WorkerContext } from "./workers/contract.js";

export interface ServerContext {
  readonly limits: Limits;
  readonly sessions: Sessions;
  readonly agentUrls: AgentUrls;
  readonly pumps: SocketPumps;
  readonly readiness: Readiness;
  readonly drain: Drain;
  /** Set when this server is one of several workers. */
  readonly workers?: WorkerContext | undefined;
  /** Turns any error into one that is safe to send to a client. */
  toRequestError(error: unknown): RequestError;
  lostLogLines(): number;
}

/** The context of the routes under one mount. */
export interface MountContext extends ServerContext {
  readonly mount: Mount;
  /** Whether any scenario takes arguments verbatim. Only then does the parser note which numbers are floats. */
  readonly verbatim: boolean;
  baseUrlOf(request: FastifyRequest): BaseUrl;
}

export type Routes = (app: FastifyInstance, context: MountContext) => void;

/** Creates `toRequestError`, which also logs the failures that a client is not told the cause of. */
export function errorMapper(log: FastifyBaseLogger): ServerContext["toRequestError"] {
  return (error) => {
    const safe = publicError(error);
    if (safe?.code === "EXECUTION_ERROR" && safe !== error)
      log.warn(`${safe.message} "afterstate check" shows the cause.`);
    if (safe) return safe;
    // The message could quote private data, so only the stack frames are logged.
    const frames =
      error instanceof Error ? error.stack?.split("\n").filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line)) : [];
    log.error({ frames }, "unexpected error");
    return new RequestError("EXECUTION_ERROR", 500, "The server failed unexpectedly. Its log says where.");
  };
}

/** The session that the request's header or query names, if it names one. */
export function optionalSession({ sessions, baseUrlOf }: MountContext, request: FastifyRequest): Session | undefined {
  const id = request.headers["x-session-id"] ?? (request.query as { session_id?: unknown }).session_id;
  const base = baseUrlOf(request);
  return id === undefined ? undefined : sessions.find(base, String(id));
}

export function requiredSession(context: MountContext, request: FastifyRequest): Session {
  const session = optionalSession(context, request);
  if (session) return session;
  throw invalidRequest(
    "Send the session's id as the X-Session-Id header or as ?session_id=. POST /reset gives one.",
    400,
  );
}

interface RouteDocs {
  readonly summary: string;
  readonly reply: z.ZodType;
  readonly body?: z.ZodType;
  readonly params?: z.ZodRawShape;
  /** Whether the route takes a session id. */
  readonly session?: boolean;
}

const sessionId = z.string().optional().describe("The session id that POST /reset returned.");

/**
 * Route options that describe a route in the OpenAPI document. Fastify does not validate against them: handlers parse
 * their own input, with the code that the sockets use.
 */
export function describeRoute(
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
