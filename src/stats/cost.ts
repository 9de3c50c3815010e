import { sum, type TaskScore } from "./pass-rates.js";

export interface CostPoint {
  readonly cost: number;
  readonly success: number;
}

/**
 * The Pareto front, cheapest first. A point is left out if another is cheaper and as successful, or more successful and
 * as cheap.
 */
export function paretoFront<T extends CostPoint>(points: readonly T[]): T[] {
  const dominates = (a: T, b: T): boolean =>
    a.cost <= b.cost && a.success >= b.success && (a.cost < b.cost || a.success > b.success);
  return points.filter((point) => !points.some((other) => dominates(other, point))).sort((a, b) => a.cost - b.cost);
}

const costPer = (totalCost: number | null, count: number): number | null =>
  totalCost === null || !count ? null : totalCost / count;

/** The total cost divided by the number of passes. Null when the cost is unknown or nothing passed. */
export function costPerSuccess(totalCost: number | null, tasks: readonly TaskScore[]): number | null {
  return costPer(totalCost, sum(tasks.map(({ passed }) => passed)));
}

/** Whether a task passed every planned trial, of at least two. One pass says nothing about reliability. */
export const isReliable = ({ planned, passed }: TaskScore): boolean => planned > 1 && passed === planned;

/** The total cost divided by the number of reliable tasks. Null when the cost is unknown or there are none. */
export function costPerReliableTask(totalCost: number | null, tasks: readonly TaskScore[]): number | null {
  return costPer(totalCost, tasks.filter(isReliable).length);
}
