import { defineTool, ToolError, type World, z } from "afterstate";
import { LEVELS } from "afterstate/kit";
import { customers, items, orders, products, type Return, returnReason, returns } from "../tables.ts";
import { customer_id, item_id, requireSentItem } from "./shared.ts";

const return_id = z.string().describe("The id of a return, from get_order.");
const exchange_for = z.string().nullable().describe("The id of the product to send in exchange, or null for a refund.");

function requireOpen(world: World, id: string): Return {
  const found = world.table(returns).require(id);
  if (found.status !== "open") throw new ToolError(`The return ${id} is already ${found.status}.`);
  return found;
}

const listReturns = defineTool({
  name: "list_returns",
  description: "List a customer's returns and exchanges, on all their orders.",
  input: z.object({ customer_id }),
  readOnly: true,
  levels: LEVELS,
  run({ customer_id }, { world }) {
    world.table(customers).require(customer_id);
    const bought = world
      .table(orders)
      .where({ customer_id })
      .flatMap(({ id }) => world.table(items).where({ order_id: id }));
    return bought.flatMap(({ id }) => world.table(returns).where({ item_id: id }));
  },
});

const createReturn = defineTool({
  name: "create_return",
  description: "Open a return or an exchange for one delivered item. Pays nothing back, and sends no label.",
  input: z.object({ item_id, reason: returnReason, exchange_for: exchange_for.default(null) }),
  run(input, { world, clock }) {
    const { id } = requireSentItem(world, input.item_id, "delivered");
    if (input.exchange_for !== null) world.table(products).require(input.exchange_for);
    if (world.table(returns).find({ item_id: id, status: "received" }))
      throw new ToolError(`The item ${id} is already back in the warehouse.`);
    return world.table(returns).create({ ...input, status: "open", condition: null, opened_on: clock.today });
  },
});

const updateReturn = defineTool({
  name: "update_return",
  description: "Change what an open return is exchanged for, or turn it into a return for a refund.",
  input: z.object({ return_id, exchange_for }),
  run({ return_id, exchange_for }, { world }) {
    if (exchange_for !== null) world.table(products).require(exchange_for);
    return world.table(returns).update(requireOpen(world, return_id).id, { exchange_for });
  },
});

const cancelReturn = defineTool({
  name: "cancel_return",
  description: "Cancel an open return. It stays on record, and can't be reopened.",
  input: z.object({ return_id }),
  run: ({ return_id }, { world }) =>
    world.table(returns).update(requireOpen(world, return_id).id, { status: "cancelled" }),
});

export const returnTools = [listReturns, createReturn, updateReturn, cancelReturn];
