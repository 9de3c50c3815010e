import { betaQuantile } from "./beta.js";
import { type Interval, sum } from "./pass-rates.js";

const TAIL_PROBABILITY = 0.025;

/**
 * Gaffke's bound: add one imagined observation at the worst possible value, weigh all of them at random (a flat
 * Dirichlet), and take a low quantile of the weighted mean. A beta distribution with that mean's range, centre and
 * variance stands in for it, which needs no sampling and is exact when the values are of two kinds.
 */
function lowerBound(observed: readonly number[], worst: number): number {
  const span = observed.reduce((most, value) => Math.max(most, value), worst) - worst;
  if (span === 0) return worst;
  const values = [0, ...observed.map((value) => (value - worst) / span)];
  const centre = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - centre) ** 2)) / values.length / (values.length + 1);
  const weight = (centre * (1 - centre)) / variance - 1;
  return worst + span * betaQuantile(TAIL_PROBABILITY, centre * weight, (1 - centre) * weight);
}

/**
 * A 95% interval for the mean of one value per task, each within `range`. On values of 0 and 1 it is
 * Clopper–Pearson's. Unlike a bootstrap or a t interval, it keeps its width when all tasks agree.
 */
export function meanInterval(values: readonly number[], range: Interval = [0, 1]): Interval | null {
  if (values.length === 0) return null;
  const mirrored = values.map((value) => -value);
  return [lowerBound(values, range[0]), 0 - lowerBound(mirrored, -range[1])];
}
