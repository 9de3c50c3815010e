import { defineTool, ToolError, type World, z } from "afterstate";
import { labelOf } from "../catalogue.ts";
import { customers, items, orders, products } from "../tables.ts";
import { address, customer_id, item_id, type OrderSummary, order_id, orderView } from "./shared.ts";

function requireUnshipped(world: World, id: string): void {
  const { status } = world.table(orders).require(id);
  if (status !== "processing" && status !== "packed") throw new ToolError(`The order ${id} is already ${status}.`);
}

const listOrders = defineTool({
  name: "list_orders",
  description: "List a customer's orders in brief, newest first.",
  input: z.object({ customer_id }),
  readOnly: true,
  run({ customer_id }, { world }): OrderSummary[] {
    world.table(customers).require(customer_id);
    const placed = world.table(orders).where({ customer_id });
    placed.sort((a, b) => (a.placed_on + a.id > b.placed_on + b.id ? -1 : 1));
    return placed.map(({ id, status, placed_on, total }) => {
      const lines = world.table(items).where({ order_id: id });
      const labels = lines.map(({ product_id }) => labelOf(world.table(products).require(product_id)));
      return { id, status, placed_on, total, items: labels };
    });
  },
});

const getOrder = defineTool({
  name: "get_order",
  description: "Get an order in full, with its items, returns, replacements, warranty claims and money paid back.",
  input: z.object({ order_id }),
  readOnly: true,
  run: ({ order_id }, { world }) => orderView(world.table(orders).require(order_id), world),
});

const cancelItems = defineTool({
  name: "cancel_items",
  description:
    "Cancel items of an order that hasn't shipped. Cancelling them all cancels the order. Pays nothing back.",
  input: z.object({ order_id, item_ids: z.array(item_id).min(1).max(20) }),
  run({ order_id, item_ids }, { world }) {
    requireUnshipped(world, order_id);
    for (const id of new Set(item_ids)) {
      const item = world.table(items).require(id);
      if (item.order_id !== order_id) throw new ToolError(`The item ${id} is not on the order ${order_id}.`);
      if (item.cancelled) throw new ToolError(`The item ${id} is already cancelled.`);
      world.table(items).update(id, { cancelled: true });
    }
    const remaining = world.table(items).find({ order_id, cancelled: false });
    return orderView(world.table(orders).update(order_id, remaining ? {} : { status: "cancelled" }), world);
  },
});

const changeOrderAddress = defineTool({
  name: "change_order_address",
  description: "Change the delivery address of one order that hasn't shipped.",
  input: z.object({ order_id, ...address }),
  run({ order_id, ...changes }, { world }) {
    requireUnshipped(world, order_id);
    return world.table(orders).update(order_id, changes);
  },
});

export const orderTools = [listOrders, getOrder, cancelItems, changeOrderAddress];
