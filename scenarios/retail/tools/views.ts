import type { World } from "afterstate";
import {
  fees,
  type Item,
  items,
  type Order,
  products,
  refunds,
  replacements,
  returns,
  warrantyClaims,
} from "../tables.ts";

function itemView({ order_id: _, ...item }: Item, world: World) {
  const { name, variant, category, warranty_months } = world.table(products).require(item.product_id);
  const mine = { item_id: item.id };
  return Object.assign(item, {
    name,
    variant,
    category,
    warranty_months,
    returns: world.table(returns).where(mine),
    replacements: world.table(replacements).where(mine),
    warranty_claims: world.table(warrantyClaims).where(mine),
  });
}

export function orderView(order: Order, world: World) {
  const mine = { order_id: order.id };
  const lines = world.table(items).where(mine);
  const charged = world.table(fees).where(mine);
  return {
    ...order,
    items: lines.map((item) => itemView(item, world)),
    refunds: world.table(refunds).where(mine),
    fees: charged.length ? charged : undefined,
  };
}

export type ItemView = ReturnType<typeof itemView>;
export type OrderView = ReturnType<typeof orderView>;
export type OrderSummary = Pick<Order, "id" | "status" | "placed_on" | "total"> & { readonly items: string[] };
