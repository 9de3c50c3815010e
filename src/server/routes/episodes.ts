import type { FastifyReply } from "fastify";
import { z } from "zod";
import { forkSchema, resetSchema, resultSchema, stateSchema, stepBodySchema } from "../../protocol/index.js";
import { documented, namedSession, type Routes, requiredSession } from "../context.js";
import { parseRequest } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import { encode } from "../transport/encode.js";
import { FRAME_SLACK } from "../transport/read-request.js";

/** The dialect parses the action. */
const envelopeSchema = stepBodySchema(z.unknown().nonoptional());

/** Only this reply tells the client the new session's id, so a client that has left could never close it. */
function closeIfUndelivered({ raw }: FastifyReply, session: Session): void {
  if (raw.destroyed) void session.close();
  else raw.once("close", () => raw.writableFinished || session.close());
}

/** Episodes over plain HTTP. */
export const episodeRoutes: Routes = (app, context) => {
  const { mount, sessions, baseOf } = context;
  const { action, observation } = mount.dialect.schemas;
  const result = resultSchema(observation);
  const docs = (summary: string, reply: z.ZodType, body?: z.ZodType) =>
    documented(mount, { summary, reply, body, session: true });

  const opened = result.extend({ session_id: z.string() });
  app.post(
    "/reset",
    docs("Start an episode, in a new session unless one is named", opened, resetSchema),
    async (request, reply) => {
      const named = namedSession(context, request);
      const session = named ?? (await sessions.open(baseOf(request), true));
      if (!named) closeIfUndelivered(reply, session);
      try {
        const first = await session.reset(request.body ?? {});
        return reply.header("x-session-id", session.id).send({ ...first, session_id: session.id });
      } catch (error) {
        // The client never learns this session's id.
        if (!named) await session.close();
        throw error;
      }
    },
  );

  const config = { fromAgent: true, verbatim: context.verbatim };
  const fromAgent = { config, bodyLimit: context.limits.frame_bytes * FRAME_SLACK };
  app.post("/step", { ...docs("Act", result, stepBodySchema(action)), ...fromAgent }, async (request, reply) => {
    const session = requiredSession(context, request);
    const body = parseRequest(envelopeSchema, request.body ?? {});
    const json = await encode(await session.step(body.action, body.request_id ?? undefined));
    return reply.type("application/json; charset=utf-8").send(json);
  });

  app.get("/state", docs("The session's state", stateSchema), (request) => requiredSession(context, request).state());

  app.post("/fork", docs("Copy the running episode into a new session", forkSchema), async (request, reply) => {
    const session = requiredSession(context, request);
    const fork = await session.fork();
    closeIfUndelivered(reply, sessions.find(session.base, fork.session_id));
    return fork;
  });

  const agentUrl = z.strictObject({ url: z.string().describe("MCP over Streamable HTTP. It dies with the episode.") });
  app.post("/agent", docs("An MCP URL with which an agent can play the running episode", agentUrl), (request) =>
    context.agentUrls.issue(requiredSession(context, request), request),
  );

  app.post("/close", docs("Release the session", z.strictObject({ closed: z.literal(true) })), async (request) => {
    await requiredSession(context, request).close();
    return { closed: true };
  });
};
