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
