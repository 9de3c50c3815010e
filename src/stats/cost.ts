import { neverFailed, sum, type TaskScore } from "./pass-rates.js";

const per = (spend: number | null, count: number): number | null => (spend === null || !count ? null : spend / count);

/** All spend over passes. Null when the spend is unknown or nothing passed. */
export function costPerSuccess(spend: number | null, tasks: readonly TaskScore[]): number | null {
  return per(spend, sum(tasks.map(({ passed }) => passed)));
}

/** All spend over the tasks that never failed. */
export function costPerReliableTask(spend: number | null, tasks: readonly TaskScore[]): number | null {
  return per(spend, tasks.filter(neverFailed).length);
}
