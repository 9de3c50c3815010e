// The policy, and the calculations that tasks and solvers share. No tool applies a rule: that is the agent's job.

import { addDays, type Case, daysBetween, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import type { CardOrder, Credit, Customer, Dispute, ServiceFee, Transfer } from "../tables.ts";
import { RULES, type Rules } from "./definitions.ts";

export type RuleValues = RuleReader<Rules>;

/** The fields of a customer that the rules need. The get_customer tool shows all of them. */
export type Profile = Pick<Customer, "id" | "email" | "plan" | "id_level" | "city">;

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date, which is a Friday. */
export const TODAY = "2026-10-16";

export const daysAgo = (days: number): string => addDays(TODAY, -days);
export const daysSince = (date: string): number => daysBetween(date, TODAY);

export const sumOf = (rows: readonly { amount: number }[]): number =>
  roundMoney(rows.reduce((sum, { amount }) => sum + amount, 0));

export const percentOf = (amount: number, percent: number): number => roundMoney((amount * percent) / 100);

/** How each plan multiplies or adds to the rules' base figures. Only level 0 has requests about ATM limits. */
export const PLANS = {
  standard: { multiple: 1, transferSupplement: 0, atmLimit: 300 },
  plus: { multiple: 2, transferSupplement: 1500, atmLimit: 600 },
  premier: { multiple: 4, transferSupplement: 3000, atmLimit: 1000 },
} as const;

const REGIONS: Readonly<Record<string, string>> = {
  Ashbourne: "eastern",
  Eastvale: "eastern",
  Brightwell: "harbour",
  Larkhaven: "harbour",
  Coldwater: "highland",
  Glenrock: "highland",
  Dunmere: "central",
  Kingsmere: "central",
  Fernhollow: "western",
  Highmarsh: "western",
};

const SECTORS: Readonly<Record<string, string>> = {
  "Harrowgate Cycles": "outdoor",
  "Saltmarsh Outfitters": "outdoor",
  "Moth & Lamp Interiors": "furnishing",
  "Dunlin Furniture": "furnishing",
  "Quillfeather Audio": "electronics",
  "Orrery Electronics": "electronics",
  "Vellum Camera Supply": "equipment",
  "Copperline Tools": "equipment",
};

/** An account number's first digit gives its network: 1 and 2 are Arrow, 3 and 4 are Beacon, and so on. */
const NETWORKS = ["Arrow", "Beacon", "Crossway", "Delta", "Ember"];

const describeEach = (values: Iterable<string>, name: (value: string) => string): Record<string, string> =>
  Object.fromEntries([...values].map((value) => [value, name(value)]));

export const policy = definePolicy({
  rules: RULES,
  documents: ["desk", "procedures", "background"].map((name) => new URL(`../documents/${name}.yaml`, import.meta.url)),
  attributes: {
    plan: describeEach(Object.keys(PLANS), (plan) => `customers on the ${plan} plan`),
    id_level: describeEach(["basic", "full"], (level) => `customers with ${level} ID`),
    region: describeEach(Object.values(REGIONS), (region) => `customers in the ${region} region`),
    sector: describeEach([...Object.values(SECTORS), "general"], (sector) => `merchants in the ${sector} sector`),
    network: describeEach(NETWORKS, (network) => `payees on the ${network} network`),
  },
});

/** Returns the attributes that a rule's value can depend on. */
export function caseOf({ plan, id_level, city }: Profile, on?: string): Case {
  return { plan, id_level, region: REGIONS[city], on };
}

export function chargeCase(customer: Profile, { description, date }: { description: string; date: string }): Case {
  return { ...caseOf(customer, date), sector: SECTORS[description] ?? "general" };
}

export function payeeCase(customer: Profile, accountNumber: string, on?: string): Case {
  return { ...caseOf(customer, on), network: NETWORKS[Math.floor((Number(accountNumber[0]) - 1) / 2)] };
}

const [YEAR, MONTH] = [TODAY.slice(0, 4), TODAY.slice(0, 7)];

const remainingOf = (limit: number, used: readonly { amount: number }[]): number =>
  Math.max(0, roundMoney(limit - sumOf(used)));

export function feesLeft(
  rules: RuleValues,
  customer: Profile,
  fees: readonly ServiceFee[],
  orders: readonly CardOrder[],
): number {
  return remainingOf(rules.get("feeCeiling", caseOf(customer)), [
    ...fees.filter(({ charged_on }) => charged_on.startsWith(MONTH)),
    ...orders.filter(({ ordered_on }) => ordered_on.startsWith(MONTH)).map(({ fee }) => ({ amount: fee })),
  ]);
}

export function allowanceLeft(rules: RuleValues, customer: Profile, credits: readonly Credit[]): number {
  const used = credits.filter(({ kind, posted_on }) => kind !== "provisional" && posted_on.startsWith(YEAR));
  return remainingOf(rules.get("allowance", caseOf(customer)) * PLANS[customer.plan].multiple, used);
}

export function transfersLeft(rules: RuleValues, customer: Profile, transfers: readonly Transfer[]): number {
  const sent = transfers.filter(({ date, status }) => date === TODAY && status === "sent");
  return remainingOf(rules.get("dailyTransfers", caseOf(customer)) + PLANS[customer.plan].transferSupplement, sent);
}

export function provisionalLeft(
  rules: RuleValues,
  customer: Profile,
  credits: readonly Credit[],
  disputes: readonly Dispute[],
): number {
  const open = disputes.filter(({ status }) => status === "open").map(({ transaction_id }) => transaction_id);
  const outstanding = credits.filter((each) => each.kind === "provisional" && open.includes(each.transaction_id ?? ""));
  return remainingOf(rules.get("creditCeiling", caseOf(customer)), outstanding);
}
