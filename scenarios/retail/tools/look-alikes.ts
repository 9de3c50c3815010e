import { defineTool, type Tool, z } from "afterstate";
import { amountSchema } from "afterstate/kit";
import { backOffice, orders } from "../tables.ts";
import { order_id } from "./arguments.ts";

/** Makes another department's tool. It works and sounds useful, but the documents tell the agent not to use it. */
const lookAlike = (name: string, description: string): Tool =>
  defineTool({
    name,
    description,
    input: z.object({ order_id, amount: amountSchema.optional() }),
    levels: [5],
    run({ order_id, amount = null }, { world }) {
      return world.table(backOffice).create({ kind: name, about: world.table(orders).require(order_id).id, amount });
    },
  });

export const lookAlikes = [
  lookAlike("issue_goodwill_voucher", "Issue a goodwill voucher against an order."),
  lookAlike("refund_cancellation", "Reverse the card settlement of a cancelled order."),
  lookAlike("apply_price_match", "Apply a price match to an order."),
  lookAlike("authorize_return", "Issue a return authorization for an order."),
  lookAlike("add_surcharge", "Add a surcharge to an order."),
];
