import { type IntervalHistogram, monitorEventLoopDelay } from "node:perf_hooks";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { httpErrorSchema } from "../../protocol/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { ServerContext } from "../context.js";
import { type MetricsSnapshot, processMetrics, QUANTILES, sessionMetrics, sumSnapshots } from "./snapshot.js";

const TICK_MS = 20;

/** The delay in seconds at each quantile. The monitor measures the whole gap between its ticks, in nanoseconds. */
function delaysOf(loop: IntervalHistogram): number[] {
  const gapMs = (quantile: number): number => (loop.count ? loop.percentile(quantile * 100) / 1e6 : 0);
  return QUANTILES.map((quantile) => Math.max(0, gapMs(quantile) - TICK_MS) / 1000);
}

/** Adds `GET /metrics`. prom-client is loaded only by the first scrape. */
export function metricsRoute(app: FastifyInstance, context: ServerContext, scenarios: readonly Scenario[]): void {
  const { sessions, workers, lostLogLines } = context;
  const loop = monitorEventLoopDelay({ resolution: TICK_MS });
  const names = scenarios.map(({ name }) => name);
  app.addHook("onReady", async () => void loop.enable());
  app.addHook("onClose", async () => void loop.disable());
  const metrics = (scraped: boolean): MetricsSnapshot => {
    const own = { gauges: {}, counters: { lostLogLines: lostLogLines() }, delays: delaysOf(loop) };
    if (scraped) loop.reset();
    return [own, sessionMetrics(sessions), processMetrics()].reduce(sumSnapshots);
  };
  workers?.primary.handle({ metrics });

  const text = { description: "Prometheus's text format", content: { "text/plain": { schema: z.string() } } };
  const schema = {
    summary: "Get the server's metrics",
    tags: ["Operator"],
    response: { 200: text, default: httpErrorSchema },
  };
  app.get("/metrics", { schema, config: { byAddress: true } }, async (_, reply) => {
    const { registryOf } = await import("./registry.js");
    const total = workers ? await workers.primary.call("metrics", undefined) : metrics(true);
    const registry = registryOf(total, context, names);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
