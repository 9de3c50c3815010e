// The policy, and the calculations that tasks and solvers share. No tool applies a rule: that is the agent's job.

import { addDays, type Case, daysBetween, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import type { Customer, Policy, Transaction, Vehicle } from "../tables.ts";
import { RULES, type Rules } from "./definitions.ts";

export type RuleValues = RuleReader<Rules>;

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date. */
export const TODAY = "2026-06-15";

export const daysAgo = (days: number): string => addDays(TODAY, -days);
export const daysSince = (date: string): number => daysBetween(date, TODAY);

const REGIONS: Readonly<Record<string, string>> = {
  Ashbourne: "Moors",
  Highmarsh: "Moors",
  Brightwell: "Estuary",
  Larkhaven: "Estuary",
  Coldwater: "Lakeside",
  Dunmere: "Lakeside",
  Eastvale: "Downs",
  Fernhollow: "Downs",
  Glenrock: "Border",
  Kingsmere: "Border",
};

const describeEach = (values: readonly string[], name: (value: string) => string): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, name(value)]));

export const policy = definePolicy({
  rules: RULES,
  documents: ["desk", "policies", "claims", "background"].map(
    (name) => new URL(`../documents/${name}.yaml`, import.meta.url),
  ),
  attributes: {
    region: describeEach(Object.values(REGIONS), (region) => `customers in the ${region} region`),
    contact: describeEach(["email", "post"], (way) => `customers whom we contact by ${way}`),
    make: describeEach(
      ["Aldor", "Brenna", "Corvo", "Halden", "Kesta", "Orrin", "Sayuri"],
      (make) => `cars made by ${make}`,
    ),
    cover: describeEach(["liability", "standard", "comprehensive"], (cover) => `policies with ${cover} cover`),
    billing: describeEach(["annual", "monthly"], (billing) => `policies with ${billing} billing`),
    type: describeEach(["collision", "theft", "vandalism", "weather", "glass"], (type) => `${type} claims`),
  },
});

/**
 * Returns the attributes that a rule's value can depend on. Pass the records as they were when the conversation began.
 */
export function caseOf({ city, contact_by }: Customer, policy?: Policy, model?: string): Case {
  return {
    region: REGIONS[city],
    contact: contact_by,
    make: model?.split(" ")[0],
    cover: policy?.cover,
    billing: policy?.billing,
    on: policy?.start_date,
  };
}

/** The car that a request is about, with its active policy. */
export interface Car {
  readonly policy: Policy;
  readonly vehicle: Vehicle;
  readonly facts: Case;
}

export function ageOn(date: string, born: string): number {
  return Number(date.slice(0, 4)) - Number(born.slice(0, 4)) - (date.slice(5) < born.slice(5) ? 1 : 0);
}

/** Returns whether the driver is too young for a car in this insurance group. */
export const isTooYoung = (born: string, { group }: Vehicle): boolean => group >= 30 && ageOn(TODAY, born) < 21;

export function driverPrice(rules: RuleValues, facts: Case, born: string): number {
  const age = ageOn(TODAY, born);
  if (age < 25) return rules.get("youngPrice", facts);
  return rules.get(age < 70 ? "adultPrice" : "seniorPrice", facts);
}

export function postcodePrice(rules: RuleValues, facts: Case, postcode: string): number {
  if (postcode < "4") return 0;
  return rules.get(postcode < "7" ? "middleBandPrice" : "topBandPrice", facts);
}

/**
 * Returns the part of a yearly amount that falls between `from` and the renewal date. Rounding is never ambiguous: 365
 * is odd, so the result can't land on half a cent.
 */
export function proRata(yearly: number, from: string, { renewal_date }: Policy): number {
  return roundMoney((yearly * daysBetween(from, renewal_date)) / 365);
}

/** `amount` is what a request costs, or a negative number for a refund. `fee` is the part of it that is a fee. */
export interface Quote {
  readonly amount: number;
  readonly fee: number;
}

/**
 * Returns a fee, reduced to what is left under the fee ceiling. `charged` is the fees already taken in this
 * conversation.
 */
export function feeDue(
  rules: RuleValues,
  { policy, facts }: Car,
  fee: "adminFee" | "cancelFee" | "certificateFee",
  charged: number,
): number {
  if (fee !== "certificateFee" && daysSince(policy.start_date) <= rules.get("freeDays", facts)) return 0;
  return Math.max(0, Math.min(rules.get(fee, facts), roundMoney(rules.get("feeCap", facts) - charged)));
}

/** Returns what it costs today to change the yearly price by `yearly`, including the administration fee. */
export function quoteForChange(rules: RuleValues, car: Car, yearly: number, charged: number): Quote {
  const fee = feeDue(rules, car, "adminFee", charged);
  return { amount: roundMoney(proRata(yearly, TODAY, car.policy) + fee), fee };
}

export const isWaivedFee = ({ reason, status }: Transaction): boolean => reason === "late_fee" && status === "reversed";

/**
 * Returns what is left of the goodwill allowance. `history` holds the earlier transactions of all the customer's
 * policies, and `given` is the goodwill already given in this conversation.
 */
export function goodwillLeft(rules: RuleValues, facts: Case, history: readonly Transaction[], given: number): number {
  const period = rules.get("allowanceDays", facts);
  const counted = history.filter(
    (each) => (each.reason === "goodwill" || isWaivedFee(each)) && daysSince(each.posted_at) <= period,
  );
  const used = counted.reduce((sum, { amount }) => sum + amount, given);
  return Math.max(0, roundMoney(rules.get("allowance", facts) - used));
}
