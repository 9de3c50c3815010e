import type { FastifyReply } from "fastify";
import { z } from "zod";
import { forkSchema, resetSchema, resultSchema, stateSchema, stepBodySchema } from "../../protocol/index.js";
import { describeRoute, optionalSession, type Routes, requiredSession } from "../context.js";
import { parseRequest } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import { encodeJson } from "../transport/encode.js";
import { OVERSIZE_FACTOR } from "../transport/read-request.js";

/** The body of `/step`. Its action is left for the dialect to parse. */
const envelopeSchema = stepBodySchema(z.unknown().nonoptional());

/** Closes a new session if the reply that carries its id is not delivered, since no client could ever close it. */
function closeIfUndelivered({ raw }: FastifyReply, session: Session): void {
  if (raw.destroyed) void session.close();
  else raw.once("close", () => raw.writableFinished || session.close());
}

/** The routes that play episodes over plain HTTP. */
export const episodeRoutes: Routes = (app, context) => {
  const { mount, sessions, baseUrlOf } = context;
  const { action, observation } = mount.dialect.schemas;
  const result = resultSchema(observation);
  const docs = (summary: string, reply: z.ZodType, body?: z.ZodType) =>
    describeRoute(mount, { summary, reply, body, session: true });

  const resetReply = result.extend({ session_id: z.string() });
  app.post(
    "/reset",
    docs("Start an episode, in a new session unless a session id is given", resetReply, resetSchema),
    async (request, reply) => {
      const existing = optionalSession(context, request);
      const session = existing ?? (await sessions.open(baseUrlOf(request), true));
      if (!existing) closeIfUndelivered(reply, session);
      try {
        const first = await session.reset(request.body ?? {});
        return reply.header("x-session-id", session.id).send({ ...first, session_id: session.id });
      } catch (error) {
        // The client never learns this session's id.
        if (!existing) await session.close();
        throw error;
      }
    },
  );

  const config = { fromAgent: true, verbatim: context.verbatim };
  const fromAgent = { config, bodyLimit: context.limits.frame_bytes * OVERSIZE_FACTOR };
  app.post(
    "/step",
    { ...docs("Take one action in the episode", result, stepBodySchema(action)), ...fromAgent },
    async (request, reply) => {
      const session = requiredSession(context, request);
      const body = parseRequest(envelopeSchema, request.body ?? {});
      const json = await encodeJson(await session.step(body.action, body.request_id ?? undefined));
      return reply.type("application/json; charset=utf-8").send(json);
    },
  );

  app.get("/state", docs("Get the session's state", stateSchema), (request) =>
    requiredSession(context, request).state(),
  );

  app.post("/fork", docs("Copy the running episode into a new session", forkSchema), async (request, reply) => {
    const session = requiredSession(context, request);
    const fork = await session.fork();
    closeIfUndelivered(reply, sessions.find(session.base, fork.session_id));
    return fork;
  });

  const agentUrl = z.strictObject({
    url: z.string().describe("MCP over Streamable HTTP. The URL stops working when the episode ends."),
  });
  app.post("/agent", docs("Get an MCP URL at which an agent can play the running episode", agentUrl), (request) =>
    context.agentUrls.issue(requiredSession(context, request), request),
  );

  app.post("/close", docs("Release the session", z.strictObject({ closed: z.literal(true) })), async (request) => {
    await requiredSession(context, request).close();
    return { closed: true };
  });
};
