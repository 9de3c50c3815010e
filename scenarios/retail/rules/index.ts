// The policy, and the calculations that tasks and solvers share. No tool applies a rule: that is the agent's job.

import { addDays, type Case, daysBetween, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import type { Category } from "../catalogue.ts";
import type { Customer, Item, Order, Refund } from "../tables.ts";
import { RULES, type Rules } from "./definitions.ts";

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date. */
export const TODAY = "2026-06-16";

export const daysSince = (date: string): number => daysBetween(date, TODAY);

export type RuleValues = RuleReader<Rules>;

const REGIONS: Readonly<Record<string, string>> = {
  Ashbourne: "north",
  Coldwater: "north",
  Highmarsh: "north",
  Brightwell: "coast",
  Larkhaven: "coast",
  Dunmere: "lakes",
  Kingsmere: "lakes",
  Eastvale: "valley",
  Fernhollow: "valley",
  Glenrock: "uplands",
};

const documents = ["desk", "orders", "returns", "background"].map(
  (name) => new URL(`../documents/${name}.yaml`, import.meta.url),
);

export const policy = definePolicy({
  rules: RULES,
  documents,
  attributes: {
    category: {
      clothing: "clothing",
      electronics: "electronics",
      appliances: "appliances",
      furniture: "furniture",
      personal_care: "personal care goods",
      home: "goods in the home category",
    },
    membership: { standard: "customers without Plus", plus: "Plus members" },
    region: {
      north: "customers in the North region",
      coast: "customers in the Coast region",
      lakes: "customers in the Lakes region",
      valley: "customers in the Valley region",
      uplands: "customers in the Uplands region",
    },
    payment: { card: "orders paid by card", gift_card: "orders paid by gift card" },
    shipping: { standard: "orders with standard shipping", express: "orders with express shipping" },
  },
});

/**
 * Returns the attributes that a rule's value can depend on. Pass the order and the item's category if the rule needs
 * them.
 */
export function caseOf({ membership, city }: Customer, order?: Order, category?: Category): Case {
  return {
    membership,
    region: REGIONS[city],
    payment: order?.paid_with,
    shipping: order?.shipping,
    category,
    on: order?.placed_on,
  };
}

/** Returns what the customer paid for an item: its price minus its share of the order's discount. */
export function paidPrice({ discount, subtotal }: Order, { price }: Pick<Item, "price">): number {
  return roundMoney(price - (discount * price) / subtotal);
}

export const percentOf = (amount: number, percent: number): number => roundMoney((amount * percent) / 100);

export function returnWindow(rules: RuleValues, facts: Case): number {
  return rules.get("returnDays", facts) + (facts.membership === "plus" ? rules.get("plusDays", facts) : 0);
}

export function lastReturnDay(rules: RuleValues, facts: Case, order: Order): string {
  return addDays(order.delivered_on ?? order.placed_on, returnWindow(rules, facts));
}

/** Returns what is left of the customer's credit allowance. `paid` must hold all of their refunds. */
export function allowanceLeft(
  rules: RuleValues,
  facts: Case,
  paid: readonly Pick<Refund, "amount" | "reason" | "issued_on">[],
): number {
  const period = rules.get("allowanceDays", facts);
  const counted = paid.filter(
    ({ reason, issued_on }) => ["goodwill", "price_adjustment"].includes(reason) && daysSince(issued_on) <= period,
  );
  return Math.max(0, roundMoney(counted.reduce((left, { amount }) => left - amount, rules.get("allowance", facts))));
}

export const EMAILS = {
  refund_issued: "Money is on its way back to their card.",
  return_label: "The labels for all their open returns.",
  request_declined: "We could not do some or all of what they asked.",
  address_changed: "The address of their account was changed.",
  security_alert: "Someone else asked about one of their orders.",
};

export type Email = keyof typeof EMAILS;

/** A customer who has turned off optional emails gets no notice of a refund or a refusal. */
export function mayReceive({ optional_emails }: Customer, email: Email): boolean {
  return optional_emails || (email !== "refund_issued" && email !== "request_declined");
}
