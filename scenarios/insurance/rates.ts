/** The handbook's prices and arithmetic. Tools never use them: an agent must work these out. */
import { addDays, daysBetween, roundMoney } from "afterstate/kit";
import type { Policy } from "./tables.ts";

/** The date of `now` in scenario.yaml. */
export const TODAY = "2026-06-15";

export const COVER_PRICE = { liability: 0, standard: 140, comprehensive: 380 } as const;
export const EXCESS_PRICE = { 250: 160, 500: 70, 1000: 0 } as const;
export const ADDON_PRICE = { roadside: 60, glass: 36, hire_car: 84 } as const;
export const GROUP_PRICE = 12;
const ADMIN_FEE = 15;

export const daysAgo = (days: number): string => addDays(TODAY, -days);
export const daysSince = (date: string): number => daysBetween(date, TODAY);

export function ageOn(date: string, born: string): number {
  return Number(date.slice(0, 4)) - Number(born.slice(0, 4)) - (date.slice(5) < born.slice(5) ? 1 : 0);
}

export function driverPrice(born: string): number {
  const age = ageOn(TODAY, born);
  if (age < 25) return 420;
  return age < 70 ? 90 : 160;
}

export function postcodePrice(postcode: string): number {
  if (postcode < "4") return 0;
  return postcode < "7" ? 55 : 130;
}

/** 365 is odd, so no amount in whole cents lands on half a cent. */
export function proRata(yearly: number, from: string, { renewal_date }: Policy): number {
  return roundMoney((yearly * daysBetween(from, renewal_date)) / 365);
}

/** What a change of `yearly` in the price costs today; negative for a refund. */
export function adjustment(policy: Policy, yearly: number, addressOnly = false): number {
  const free = addressOnly || daysSince(policy.start_date) <= 14;
  return roundMoney(proRata(yearly, TODAY, policy) + (free ? 0 : ADMIN_FEE));
}
