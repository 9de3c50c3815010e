// The types and helpers that the readers of amounts, dates and times share. They all work on folded text.

/**
 * A stretch of text and what it may mean. An ambiguous spelling has several keys, and a range has a mention for each
 * end. The keys are `n1234.5` for an amount, `d2026-03-04` or `d03-04` for a date, `t17:30` for a time of day, and
 * `r7` for the last digits of a reference, which only the flood rule uses.
 */
export interface Mention {
  start: number;
  end: number;
  keys: string[];
}

/** Reads what begins at `start`, if it is of the reader's kind. */
export type Reader = (text: string, start: number) => Mention[] | undefined;

/** Runs a sticky pattern at an index, or a global one from that index on. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function isAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

/** Builds an amount's key from its digits, so that a long amount loses nothing to rounding. */
export function amountKey(whole: string, fraction = ""): string {
  let end = fraction.length;
  while (fraction[end - 1] === "0") end--;
  return end === 0 ? `n${whole || "0"}` : `n${whole || "0"}.${fraction.slice(0, end)}`;
}

/** Writes a number without its sign, an exponent, or the rounding error that a sum such as 0.1 + 0.2 leaves. */
export function plainDecimal(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(size)) return BigInt(size).toString();
  const rounded = Number(size.toPrecision(15));
  if (rounded >= 1e-6 || Number.isNaN(rounded)) return String(rounded);
  const [digits = "", exponent] = rounded.toExponential().split("e-");
  return `0.${"0".repeat(Number(exponent) - 1)}${digits.replace(".", "")}`;
}

export function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}

export const CURRENCY_CODES = "usd|eur|gbp|chf|cad|aud|jpy|inr";
export const CURRENCY_WORDS = `${CURRENCY_CODES}|euros?|dollars?|dollar[oi]|pounds?|sterlin[ae]|francs?|franch?[oi]`;
export const AFTER_CURRENCY = new RegExp(
  `(?<=(?:[$€£¥₹]|\\b(?:${CURRENCY_CODES})) ?-?)(?<!\\d ?[$€£] )(?<!\\d ?[a-z]{3} )`,
  "y",
);
/**
 * A pattern for a currency or percent sign after a number. One that has digits after it belongs to those, as in
 * "4 March $24".
 */
export const CURRENCY_NEXT = ` ?(?:[$€£¥₹%]|(?:${CURRENCY_WORDS})\\b)(?! ?\\d)`;
export const BEFORE_CURRENCY = new RegExp(CURRENCY_NEXT, "y");
