import { sum, type TaskScore } from "./pass-rates.js";

export interface CostPoint {
  readonly cost: number;
  readonly success: number;
}

/** The points that no other beats in one respect while matching in the other, the cheapest first. */
export function paretoFront<T extends CostPoint>(points: readonly T[]): T[] {
  const beats = (a: T, b: T): boolean =>
    a.cost <= b.cost && a.success >= b.success && (a.cost < b.cost || a.success > b.success);
  return points.filter((point) => !points.some((other) => beats(other, point))).sort((a, b) => a.cost - b.cost);
}

const per = (spend: number | null, count: number): number | null => (spend === null || !count ? null : spend / count);

/** All spend over passes. Null when the spend is unknown or nothing passed. */
export function costPerSuccess(spend: number | null, tasks: readonly TaskScore[]): number | null {
  return per(spend, sum(tasks.map(({ passed }) => passed)));
}

/** Passed on every planned trial, and there were at least two. One pass says nothing of reliability. */
export const isReliable = ({ planned, passed }: TaskScore): boolean => planned > 1 && passed === planned;

/** All spend over the reliable tasks. */
export function costPerReliableTask(spend: number | null, tasks: readonly TaskScore[]): number | null {
  return per(spend, tasks.filter(isReliable).length);
}
