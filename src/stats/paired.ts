import { meanInterval } from "./interval.js";
import { type Interval, mean } from "./pass-rates.js";

export interface PairedDifference {
  /** The two means over the same tasks. Null, like the rest, when there are no pairs. */
  readonly a: number | null;
  readonly b: number | null;
  /** B's mean minus A's. */
  readonly difference: number | null;
  readonly interval: Interval | null;
  /** The side that the whole interval favours, if any. */
  readonly better: "a" | "b" | null;
}

/** Compares two agents task by task, so that how hard each task is cancels out. Values lie from 0 to 1. */
export function pairedDifference(pairs: readonly (readonly [a: number, b: number])[]): PairedDifference {
  const differences = pairs.map(([a, b]) => b - a);
  const interval = meanInterval(differences, [-1, 1]);
  const [low, high] = interval ?? [0, 0];
  return {
    a: mean(pairs.map(([a]) => a)),
    b: mean(pairs.map(([, b]) => b)),
    difference: mean(differences),
    interval,
    better: low > 0 ? "b" : high < 0 ? "a" : null,
  };
}
