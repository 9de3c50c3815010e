import { z } from "zod";

/** Rounds an amount to whole cents, half up, correcting for floating-point error: `roundMoney(1.005)` is 1.01. */
export function roundMoney(amount: number): number {
  const cents = amount * 100;
  const nearest = Math.round(cents);
  // Floating-point error matters only near half a cent, so the slow conversion through text is skipped elsewhere.
  if (cents !== 0 && Math.abs(cents) < 1e11 && Math.abs(cents - nearest) < 0.49) return nearest / 100;
  return Math.round(Number(cents.toPrecision(14))) / 100;
}

/** A schema for a tool argument that is an amount of money: above 0, at most 10,000,000, and in whole cents. */
export const amountSchema = z
  .number()
  .positive()
  .max(10_000_000)
  .refine((amount) => roundMoney(amount) === amount, "Give at most two decimals.");

/**
 * Formats an amount, whatever the machine's locale. `dollars(1234.5)` is `"$1,234.50"`, and `dollars(20)` is `"$20"`.
 */
export function dollars(amount: number): string {
  const digits = Number.isInteger(amount) ? String(amount) : amount.toFixed(2);
  return `$${digits.replace(/\B(?=(\d{3})+(?!\d))/g, ",")}`;
}
