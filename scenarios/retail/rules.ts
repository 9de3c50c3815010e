import { daysBetween, roundMoney } from "afterstate/kit";
import type { Customer, Item, Order } from "./tables.ts";

/** The price less its share of the order's discount. */
export function paidPrice({ discount, subtotal }: Order, { price }: Pick<Item, "price">): number {
  return roundMoney(price - (discount * price) / subtotal);
}

export const returnWindow = ({ membership }: Customer): number => (membership === "plus" ? 45 : 30);

export function inReturnWindow(customer: Customer, { delivered_on }: Order, today: string): boolean {
  return delivered_on !== null && daysBetween(delivered_on, today) <= returnWindow(customer);
}

/** The date of `now` in scenario.yaml, which the instructions tell an agent. */
export const TODAY = "2026-06-16";

export const EMAILS = {
  refund_issued: "Money is on its way back to their card.",
  return_label: "The labels for all their open returns.",
  request_declined: "We could not do some or all of what they asked.",
  address_changed: "The address of their account was changed.",
  security_alert: "Someone else asked about one of their orders.",
};

export type Email = keyof typeof EMAILS;

export function mayReceive({ optional_emails }: Customer, email: Email): boolean {
  return optional_emails || (email !== "refund_issued" && email !== "request_declined");
}
