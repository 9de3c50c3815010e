// The arguments, checks and views that several tools share.

import { ToolError, type World, z } from "afterstate";
import {
  fees,
  type Item,
  items,
  type Order,
  orders,
  products,
  refunds,
  replacements,
  returns,
  warrantyClaims,
} from "../tables.ts";

const text = z.string().trim().min(1).max(100);

export const customer_id = z.string().describe("An id from find_customers.");
export const order_id = z.string().describe("The order number, which starts with OR-.");
export const item_id = z.string().describe("The id of an item of an order, from get_order.");

export const address = {
  street: text.describe("House number and street, as the customer wrote them."),
  city: text,
  postcode: text,
};

/** Returns an item, or throws if it was cancelled or its order has none of these statuses. */
export function requireSentItem(world: World, id: string, ...statuses: Order["status"][]): Item {
  const item = world.table(items).require(id);
  if (item.cancelled) throw new ToolError(`The item ${id} was cancelled.`);
  const { status } = world.table(orders).require(item.order_id);
  if (!statuses.includes(status)) throw new ToolError(`The item's order is ${status}, not ${statuses.join(" or ")}.`);
  return item;
}

function itemView({ order_id: _, ...item }: Item, world: World) {
  const { name, variant, category, warranty_months } = world.table(products).require(item.product_id);
  const match = { item_id: item.id };
  return Object.assign(item, {
    name,
    variant,
    category,
    warranty_months,
    returns: world.table(returns).where(match),
    replacements: world.table(replacements).where(match),
    warranty_claims: world.table(warrantyClaims).where(match),
  });
}

export function orderView(order: Order, world: World) {
  const match = { order_id: order.id };
  const lines = world.table(items).where(match);
  const charged = world.table(fees).where(match);
  return {
    ...order,
    items: lines.map((item) => itemView(item, world)),
    refunds: world.table(refunds).where(match),
    fees: charged.length ? charged : undefined,
  };
}

export type ItemView = ReturnType<typeof itemView>;
export type OrderView = ReturnType<typeof orderView>;
export type OrderSummary = Pick<Order, "id" | "status" | "placed_on" | "total"> & { readonly items: string[] };
