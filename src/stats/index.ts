// Responsible for the statistics of a run: pass rates, confidence intervals, paired comparisons and cost. Everything
// here is a pure function of counts.
export { costPerReliableTask, costPerSuccess, isReliable } from "./cost.js";
export { meanInterval } from "./interval.js";
export { type PairedDifference, pairedDifference } from "./paired.js";
export {
  type Interval,
  mean,
  neverFailed,
  passAt1Bounds,
  passCurves,
  passRates,
  sum,
  type TaskScore,
} from "./pass-rates.js";
