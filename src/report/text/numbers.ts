// Formats numbers for reports, in the terminal and in the browser.
import type { Interval } from "../../stats/index.js";

/** Stands for a figure that is unknown or undefined. */
export const NO_FIGURE = "–";

/** A rate as a percentage. Rounding never turns "nearly all" into 100% or "a few" into 0%. */
export function percent(rate: number | null | undefined): string {
  if (rate === null || rate === undefined) return NO_FIGURE;
  const digits = (rate * 100).toFixed(1);
  if (digits === "100.0" && rate < 1) return ">99.9%";
  return digits === "0.0" && rate > 0 ? "<0.1%" : `${digits}%`;
}

/** A difference of two rates, in percentage points. */
export function points(difference: number | null): string {
  if (difference === null) return NO_FIGURE;
  const digits = Math.abs(difference * 100).toFixed(1);
  return digits === "0.0" ? digits : `${difference < 0 ? "-" : "+"}${digits}`;
}

export function range(interval: Interval | null, format: (value: number) => string = percent): string {
  return interval ? interval.map((end) => format(end)).join(" to ") : NO_FIGURE;
}

export function wholeNumber(count: number | null): string {
  return count === null ? NO_FIGURE : count.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

/** An amount in dollars: to the cent from $1 up, and to three significant digits below that. */
export function dollars(amount: number | null): string {
  if (amount === null) return NO_FIGURE;
  const digits = amount < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `$${amount.toLocaleString("en-US", digits).replace(/\.\d$/, "$&0")}`;
}

export function duration(ms: number | null): string {
  if (ms === null) return NO_FIGURE;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** A count with its noun, such as "1 trial" or "1,200 trials". */
export const formatCount = (count: number, noun: string): string =>
  `${wholeNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
