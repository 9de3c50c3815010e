import { ToolError, type World } from "afterstate";
import { type Item, items, type Order, orders } from "../tables.ts";

/** Returns an item, or throws if it was cancelled or its order has none of these statuses. */
export function requireSentItem(world: World, id: string, ...statuses: Order["status"][]): Item {
  const item = world.table(items).require(id);
  if (item.cancelled) throw new ToolError(`The item ${id} was cancelled.`);
  const { status } = world.table(orders).require(item.order_id);
  if (!statuses.includes(status)) throw new ToolError(`The item's order is ${status}, not ${statuses.join(" or ")}.`);
  return item;
}
