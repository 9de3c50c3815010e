import { addDays, type Case, daysBetween, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import type { Customer } from "../tables.ts";
import { RULES, type Rules } from "./terms.ts";

export type { Rules };
export type Reader = RuleReader<Rules>;

/** The fields of a customer that the rules need. The get_customer tool shows all of them. */
export type Profile = Pick<Customer, "id" | "email" | "plan" | "id_level" | "city">;

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date, which is a Friday. */
export const TODAY = "2026-10-16";

export const daysAgo = (days: number): string => addDays(TODAY, -days);
export const ageOf = (date: string): number => daysBetween(date, TODAY);

export const total = (rows: readonly { amount: number }[]): number =>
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

const named = (values: Iterable<string>, name: (value: string) => string): Record<string, string> =>
  Object.fromEntries([...values].map((value) => [value, name(value)]));

export const policy = definePolicy({
  rules: RULES,
  documents: ["desk", "procedures", "background"].map((name) => new URL(`../documents/${name}.yaml`, import.meta.url)),
  attributes: {
    plan: named(Object.keys(PLANS), (plan) => `customers on the ${plan} plan`),
    id_level: named(["basic", "full"], (level) => `customers with ${level} ID`),
    region: named(Object.values(REGIONS), (region) => `customers in the ${region} region`),
    sector: named([...Object.values(SECTORS), "general"], (sector) => `merchants in the ${sector} sector`),
    network: named(NETWORKS, (network) => `payees on the ${network} network`),
  },
});

export function caseOf({ plan, id_level, city }: Profile, on?: string): Case {
  return { plan, id_level, region: REGIONS[city], on };
}

export function chargeCase(customer: Profile, { description, date }: { description: string; date: string }): Case {
  return { ...caseOf(customer, date), sector: SECTORS[description] ?? "general" };
}

export function payeeCase(customer: Profile, accountNumber: string, on?: string): Case {
  return { ...caseOf(customer, on), network: NETWORKS[Math.floor((Number(accountNumber[0]) - 1) / 2)] };
}
