import Fastify, { type FastifyInstance, type FastifyReply } from "fastify";
import { messageOf } from "../errors/index.js";
import { loadPage, PAGE_HEADERS, type ReportSource, reportData, sendPage } from "../web/index.js";
import { stringifyJson } from "../world/index.js";
import { guardAccess } from "./access.js";

interface Query {
  Querystring: Partial<Record<"after" | "run" | "model" | "task" | "repetition" | "hash", string>>;
}

function sendOrNotFound(reply: FastifyReply, document: unknown): FastifyReply {
  if (document === undefined) return reply.code(404).send({ detail: "The run has no such record." });
  return reply.type("application/json").send(stringifyJson(document));
}

/**
 * The app of `afterstate view`: the HTML report of runs that may still be growing. It is read-only, and meant for
 * loopback.
 */
export function buildViewer(source: ReportSource, token?: string): FastifyInstance {
  const app = Fastify({ forceCloseConnections: true });
  guardAccess(app, { token });
  app.addHook("onRequest", async (_, reply) => void reply.headers({ ...PAGE_HEADERS, "x-frame-options": "DENY" }));
  app.setErrorHandler((error, _, reply) => reply.code(500).send({ detail: messageOf(error) }));

  const page = loadPage("report", "self");
  app.get("/", (_, reply) => sendPage(reply, page));
  app.get<Query>("/data/report", async ({ query }, reply) => {
    await source.catchUp();
    const { revision, readings } = source;
    return query.after === revision ? reply.code(204).send() : reportData(source, { kind: "live", revision, readings });
  });
  app.get<Query>("/data/trial", async ({ query: { run = "", model = "", task = "", repetition } }, reply) => {
    await source.catchUp();
    return sendOrNotFound(reply, await source.trial({ run, model, task, repetition: Number(repetition) }));
  });
  app.get<Query>("/data/prompt", ({ query: { run = "", hash = "" } }, reply) =>
    sendOrNotFound(reply, source.prompt(run, hash)),
  );
  return app;
}
