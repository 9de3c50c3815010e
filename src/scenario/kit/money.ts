import { z } from "zod";

/** Rounds to whole cents, half up, without the drift of binary fractions: 1.005 gives 1.01. */
export function roundMoney(amount: number): number {
  return Math.round(Number((amount * 100).toPrecision(14))) / 100;
}

/** A tool argument: more than nothing, in whole cents. */
export const amountSchema = z
  .number()
  .positive()
  .max(10_000_000)
  .refine((amount) => roundMoney(amount) === amount, "Give at most two decimals.");
