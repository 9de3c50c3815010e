// A server's metrics as plain numbers, so that those of several workers can be sent to the primary and added up.

import type { Sessions } from "../sessions/sessions.js";
import type { DurationHistogram } from "./counters.js";

type Numbers = Readonly<Record<string, number>>;

export interface MetricsSnapshot {
  readonly gauges: Numbers;
  /** A counter that is still zero may be missing. */
  readonly counters: Numbers;
  /** The event loop's delay in seconds, at each of `QUANTILES`. */
  readonly delays: readonly number[];
}

export const QUANTILES = [0.5, 0.99, 1];

export const EMPTY_SNAPSHOT: MetricsSnapshot = { gauges: {}, counters: {}, delays: [] };

function sum(a: Numbers, b: Numbers): Numbers {
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([name, value]) => [name, value + (a[name] ?? 0)])) };
}

/** Adds two snapshots. Delays can't be added, so the sum has the longer of each. */
export function sumSnapshots(a: MetricsSnapshot, b: MetricsSnapshot): MetricsSnapshot {
  const delays = QUANTILES.map((_, at) => Math.max(a.delays[at] ?? 0, b.delays[at] ?? 0));
  return { gauges: sum(a.gauges, b.gauges), counters: sum(a.counters, b.counters), delays };
}

export function processMetrics(): MetricsSnapshot {
  const { user, system } = process.cpuUsage();
  return { gauges: { memory: process.memoryUsage.rss() }, counters: { cpu: (user + system) / 1e6 }, delays: [] };
}

function histogram(name: string, { counts, seconds }: DurationHistogram): [string, number][] {
  return [[`${name} seconds`, seconds], ...[...counts].map((count, at): [string, number] => [`${name} ${at}`, count])];
}

export function sessionMetrics({ size, bytes, counters }: Sessions): MetricsSnapshot {
  const endings = [...counters.endings].flatMap(([scenario, { verdicts, stages }]) => [
    ...[...verdicts].map(([verdict, count]) => [`verdict ${scenario} ${verdict}`, count]),
    ...[...stages].map(([stage, count]) => [`stage ${scenario} ${stage}`, count]),
  ]);
  const keyed = [...histogram("steps", counters.steps), ...histogram("resets", counters.resets), ...endings];
  const totals = { evicted: counters.evicted, refused: counters.refusedForCapacity, ...Object.fromEntries(keyed) };
  return { gauges: { sessions: size, bytes }, counters: totals, delays: [] };
}
