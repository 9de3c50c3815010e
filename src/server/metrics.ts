import { monitorEventLoopDelay } from "node:perf_hooks";
import type { FastifyInstance } from "fastify";
import type { Registry } from "prom-client";
import { z } from "zod";
import { httpErrorSchema } from "../protocol/replies.js";
import type { Scenario } from "../scenario/scenario.js";
import type { ServerContext } from "./context.js";

const TICK_MS = 20;

/** `GET /metrics`. Until its first scrape, a server loads no prom-client. */
export function metricsRoute(app: FastifyInstance, context: ServerContext, scenarios: readonly Scenario[]): void {
  const loop = { monitor: monitorEventLoopDelay({ resolution: TICK_MS }), tickMs: TICK_MS };
  const names = scenarios.map(({ name }) => name);
  let made: Promise<Registry> | undefined;
  app.addHook("onReady", async () => void loop.monitor.enable());
  app.addHook("onClose", async () => void loop.monitor.disable());

  const text = { description: "Prometheus's text format", content: { "text/plain": { schema: z.string() } } };
  const schema = { summary: "Metrics", tags: ["Operator"], response: { 200: text, default: httpErrorSchema } };
  app.get("/metrics", { schema, config: { byAddress: true } }, async (_, reply) => {
    made ??= import("./metrics-registry.js").then(({ registryOf }) => registryOf(context, names, loop));
    const registry = await made;
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
