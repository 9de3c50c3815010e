import { isNumber } from "../../../world/index.js";

/** The number sign × 0.digits × 10^exponent. `digits` has no zero at either end, so each amount has one form. */
export interface Decimal {
  readonly sign: number;
  readonly digits: string;
  readonly exponent: number;
}

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,9}))?$/;

/** Parses a number or numeric text without rounding. A number is read as the digits that JSON would print for it. */
export function parseDecimal(value: unknown): Decimal | undefined {
  if (typeof value !== "string" && !isNumber(value)) return undefined;
  const [, sign, whole = "", fraction = "", power = "0"] = DECIMAL.exec(String(value)) ?? [];
  const all = whole + fraction;
  if (all === "") return undefined;
  let start = 0;
  let end = all.length;
  while (start < end && all[start] === "0") start++;
  while (end > start && all[end - 1] === "0") end--;
  if (start === end) return { sign: 0, digits: "", exponent: 0 };
  return { sign: sign === "-" ? -1 : 1, digits: all.slice(start, end), exponent: whole.length - start + Number(power) };
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  if (a.sign !== b.sign) return a.sign - b.sign;
  return a.sign * (a.exponent - b.exponent || (a.digits < b.digits ? -1 : Number(a.digits > b.digits)));
}
