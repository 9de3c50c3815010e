import { isNumber, type Json, longInteger } from "../../world/index.js";
import type { Comparison } from "./comparison.js";
import { compareDecimals, parseDecimal } from "./decimal.js";
import { compareMoments, filledIn, parseMoment } from "./moment.js";

function compareAmounts(value: Json, bound: Json): number {
  const [a, b] = [parseDecimal(value), parseDecimal(bound)];
  return a && b ? compareDecimals(a, b) : Number.NaN;
}

/** Negative below the bound, zero at it, positive above it, and NaN when the two can't be compared. */
export function compareToBound(value: Json, bound: Json, { decimal, datetime }: Comparison): number {
  if (decimal) return compareAmounts(value, bound);
  if (typeof bound === "number" && typeof value === "number") return value - bound;
  const limit = boundOf(bound);
  if (isNumber(limit)) return isNumber(value) ? compareAmounts(value, limit) : Number.NaN;
  const [a, b] = [parseMoment(value), parseMoment(bound)];
  if (!a || !b) return Number.NaN;
  if (!datetime) return compareMoments(a, b);
  // A bound that is only a date or only a time of day still looks at that part as written.
  return compareMoments(filledIn(a), b.day !== undefined && b.time !== undefined ? filledIn(b) : b);
}

/** YAML gives a long integer as text. As a bound it can only be the number. */
export const boundOf = (bound: Json): Json => longInteger(bound) ?? bound;
