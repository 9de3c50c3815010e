import { type IntervalHistogram, monitorEventLoopDelay } from "node:perf_hooks";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { httpErrorSchema } from "../../protocol/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { ServerContext } from "../context.js";
import { type Figures, processFigures, QUANTILES, sessionFigures, sumFigures } from "./snapshot.js";

const TICK_MS = 20;

/** The monitor measures whole gaps between its ticks, in nanoseconds. */
function delaysOf(loop: IntervalHistogram): number[] {
  const gapMs = (quantile: number): number => (loop.count ? loop.percentile(quantile * 100) / 1e6 : 0);
  return QUANTILES.map((quantile) => Math.max(0, gapMs(quantile) - TICK_MS) / 1000);
}

/** `GET /metrics`. Until its first scrape, a server loads no prom-client. */
export function metricsRoute(app: FastifyInstance, context: ServerContext, scenarios: readonly Scenario[]): void {
  const { sessions, workers, lostLogLines } = context;
  const loop = monitorEventLoopDelay({ resolution: TICK_MS });
  const names = scenarios.map(({ name }) => name);
  app.addHook("onReady", async () => void loop.enable());
  app.addHook("onClose", async () => void loop.disable());
  const figures = (scraped: boolean): Figures => {
    const own = { gauges: {}, counters: { lostLogLines: lostLogLines() }, delays: delaysOf(loop) };
    if (scraped) loop.reset();
    return [own, sessionFigures(sessions), processFigures()].reduce(sumFigures);
  };
  workers?.primary.offer({ figures });

  const text = { description: "Prometheus's text format", content: { "text/plain": { schema: z.string() } } };
  const schema = { summary: "Metrics", tags: ["Operator"], response: { 200: text, default: httpErrorSchema } };
  app.get("/metrics", { schema, config: { byAddress: true } }, async (_, reply) => {
    const { registryOf } = await import("./registry.js");
    const whole = workers ? await workers.primary.call("figures", undefined) : figures(true);
    const registry = registryOf(whole, context, names);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
