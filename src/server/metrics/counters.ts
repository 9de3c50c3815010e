import type { Episode } from "../../episode/index.js";

/** Upper bounds in seconds: from an in-process tool to a slow judge. */
export const BUCKETS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];

/** A histogram that costs a step a few comparisons. Prometheus's forms are made only when it is scraped. */
export class Durations {
  /** Not cumulative. The last is for what is over every bound. */
  readonly counts = new Float64Array(BUCKETS.length + 1);
  seconds = 0;

  /** `began` is from `performance.now()`. */
  addSince(began: number): void {
    const seconds = (performance.now() - began) / 1000;
    let at = 0;
    while (at < BUCKETS.length && seconds > (BUCKETS[at] as number)) at++;
    (this.counts[at] as number)++;
    this.seconds += seconds;
  }
}

/** Finished episodes of one scenario. */
export interface Endings {
  readonly verdicts: Map<string, number>;
  readonly stages: Map<string, number>;
}

const bump = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);

/** What a server has done since it started. */
export class Counts {
  readonly steps = new Durations();
  readonly resets = new Durations();
  /** By the scenario's name. */
  readonly endings = new Map<string, Endings>();
  refusedForCapacity = 0;
  evicted = 0;

  finished({ scenario, ending }: Episode): void {
    const endings = this.endings.get(scenario.name) ?? { verdicts: new Map(), stages: new Map() };
    this.endings.set(scenario.name, endings);
    if (ending) bump(endings.verdicts, ending.verdict);
    if (ending?.stage) bump(endings.stages, ending.stage);
  }
}
