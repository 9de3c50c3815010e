import { z } from "zod";

/** Rounds to whole cents, half up, without the drift of binary fractions: 1.005 gives 1.01. */
export function roundMoney(amount: number): number {
  const cents = amount * 100;
  const nearest = Math.round(cents);
  // Drift matters only near half a cent, and going through text is slow.
  if (cents !== 0 && Math.abs(cents) < 1e11 && Math.abs(cents - nearest) < 0.49) return nearest / 100;
  return Math.round(Number(cents.toPrecision(14))) / 100;
}

/** A tool argument: more than nothing, in whole cents. */
export const amountSchema = z
  .number()
  .positive()
  .max(10_000_000)
  .refine((amount) => roundMoney(amount) === amount, "Give at most two decimals.");

/** `dollars(1234.5)` is `"$1,234.50"` and `dollars(20)` is `"$20"`, under any locale of the machine. */
export function dollars(amount: number): string {
  const digits = Number.isInteger(amount) ? String(amount) : amount.toFixed(2);
  return `$${digits.replace(/\B(?=(\d{3})+(?!\d))/g, ",")}`;
}
