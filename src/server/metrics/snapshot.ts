// A server's metrics as plain numbers, which those of several workers can be added up from.

import type { Sessions } from "../sessions/sessions.js";
import type { Durations } from "./counters.js";

type Numbers = Readonly<Record<string, number>>;

export interface Figures {
  /** What is so now. */
  readonly gauges: Numbers;
  /** What only grows. One that is still zero may be missing. */
  readonly counters: Numbers;
  /** The event loop's delay in seconds, at each of `QUANTILES`. */
  readonly delays: readonly number[];
}

export const QUANTILES = [0.5, 0.99, 1];

export const NO_FIGURES: Figures = { gauges: {}, counters: {}, delays: [] };

function sum(a: Numbers, b: Numbers): Numbers {
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([name, value]) => [name, value + (a[name] ?? 0)])) };
}

/** Delays can't be added, so the worst stands for all. */
export function sumFigures(a: Figures, b: Figures): Figures {
  const delays = QUANTILES.map((_, at) => Math.max(a.delays[at] ?? 0, b.delays[at] ?? 0));
  return { gauges: sum(a.gauges, b.gauges), counters: sum(a.counters, b.counters), delays };
}

export function processFigures(): Figures {
  const { user, system } = process.cpuUsage();
  return { gauges: { memory: process.memoryUsage.rss() }, counters: { cpu: (user + system) / 1e6 }, delays: [] };
}

function histogram(name: string, { counts, seconds }: Durations): [string, number][] {
  return [[`${name} seconds`, seconds], ...[...counts].map((count, at): [string, number] => [`${name} ${at}`, count])];
}

export function sessionFigures({ size, bytes, counts }: Sessions): Figures {
  const endings = [...counts.endings].flatMap(([scenario, { verdicts, stages }]) => [
    ...[...verdicts].map(([verdict, count]) => [`verdict ${scenario} ${verdict}`, count]),
    ...[...stages].map(([stage, count]) => [`stage ${scenario} ${stage}`, count]),
  ]);
  const keyed = [...histogram("steps", counts.steps), ...histogram("resets", counts.resets), ...endings];
  const counters = { evicted: counts.evicted, refused: counts.refusedForCapacity, ...Object.fromEntries(keyed) };
  return { gauges: { sessions: size, bytes }, counters, delays: [] };
}
