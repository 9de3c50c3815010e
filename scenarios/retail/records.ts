import type { Random } from "afterstate";
import { addDays, inventPerson, roundMoney } from "afterstate/kit";
import type { Address, Customer, Item, Order, Product } from "./tables.ts";

const SHIPPING = {
  standard: { days: 5, fees: [0, 4.95, 7.95] },
  express: { days: 2, fees: [12.5, 14.95, 18] },
} as const;

export interface LinePlan {
  readonly product: Product;
  /** The price defaults to the one in the catalogue. */
  readonly price?: number;
  readonly final_sale?: boolean;
}

/** The parts of an order that a task cares about. `inventOrder` draws the rest at random. */
export interface OrderPlan {
  readonly status: Exclude<Order["status"], "cancelled">;
  /** How many days ago the order was delivered or, if it hasn't been delivered, placed. */
  readonly age: number;
  readonly lines: readonly LinePlan[];
  /** How many days after the promised date the order arrived. By default it arrived on time. */
  readonly late?: number;
  /** How many days ago the carrier last scanned a shipped order. The default is 0. */
  readonly daysSinceScan?: number;
  readonly shipping?: Order["shipping"];
  readonly note?: string;
}

export const addressOf = ({ street, city, postcode }: Address): Address => ({ street, city, postcode });

export function inventCustomer(random: Random, name?: string): Customer {
  const { date_of_birth: _, ...person } = inventPerson(random, name);
  const membership = random.chance(0.35) ? "plus" : "standard";
  return { id: `CU-${random.code(8)}`, ...person, membership, optional_emails: random.chance(0.75) };
}

/**
 * The base state and the tasks both make their orders here, so that an agent can't tell a task's rows from the others.
 */
export function inventOrder(
  random: Random,
  today: string,
  customer: Customer,
  plan: OrderPlan,
): { order: Order; items: Item[] } {
  const { status, age, late = -random.int(0, 1), daysSinceScan = 0 } = plan;
  const shipping = plan.shipping ?? random.pick(["standard", "standard", "express"]);
  const { days, fees } = SHIPPING[shipping];
  const id = `OR-${random.code(9)}`;
  const items = random.shuffle(plan.lines).map(({ product, price = product.price, final_sale = false }) => {
    return { id: `IT-${random.code(9)}`, order_id: id, product_id: product.id, price, final_sale, cancelled: false };
  });
  const delivered_on = status === "delivered" ? addDays(today, -age) : null;
  const placed_on = addDays(today, delivered_on ? -age - late - days : -age);
  const subtotal = roundMoney(items.reduce((sum, { price }) => sum + price, 0));
  const discount = random.chance(0.7) ? 5 * random.int(1, Math.ceil(subtotal / 35)) : 0;
  const shipping_fee = random.pick(fees);
  const order: Order = {
    id,
    customer_id: customer.id,
    status,
    placed_on,
    promised_by: addDays(placed_on, days),
    last_scan_on: status === "shipped" ? addDays(today, -daysSinceScan) : delivered_on,
    delivered_on,
    ...addressOf(customer),
    shipping,
    subtotal,
    discount,
    shipping_fee,
    total: roundMoney(subtotal - discount + shipping_fee),
    paid_with: random.chance(0.25) ? "gift_card" : "card",
    ...(plan.note ? { note: plan.note } : {}),
  };
  return { order, items };
}
