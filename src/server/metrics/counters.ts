import type { Episode } from "../../episode/index.js";

/** Upper bounds in seconds: from an in-process tool to a slow judge. */
export const BUCKETS = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120];

/** A histogram that costs only a few comparisons per step. It is put into Prometheus's format only when scraped. */
export class DurationHistogram {
  /** The count of each bucket, not cumulative. The last bucket is for durations over every bound. */
  readonly counts = new Float64Array(BUCKETS.length + 1);
  seconds = 0;

  /** Adds the time since `began`, which is a value of `performance.now()`. */
  addSince(began: number): void {
    const seconds = (performance.now() - began) / 1000;
    let at = 0;
    while (at < BUCKETS.length && seconds > (BUCKETS[at] as number)) at++;
    (this.counts[at] as number)++;
    this.seconds += seconds;
  }
}

/** One scenario's finished episodes, counted by verdict and by the stage that failed. */
export interface EndingCounts {
  readonly verdicts: Map<string, number>;
  readonly stages: Map<string, number>;
}

const increment = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);

/** What a server has done since it started. */
export class ServerCounters {
  readonly steps = new DurationHistogram();
  readonly resets = new DurationHistogram();
  /** By the scenario's name. */
  readonly endings = new Map<string, EndingCounts>();
  refusedForCapacity = 0;
  evicted = 0;

  countFinished({ scenario, ending }: Episode): void {
    const endings = this.endings.get(scenario.name) ?? { verdicts: new Map(), stages: new Map() };
    this.endings.set(scenario.name, endings);
    if (ending) increment(endings.verdicts, ending.verdict);
    if (ending?.stage) increment(endings.stages, ending.stage);
  }
}
