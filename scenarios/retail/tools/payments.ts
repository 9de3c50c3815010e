import { defineTool, type ToolContext, ToolError, z } from "afterstate";
import { amountSchema, LEVELS, roundMoney } from "afterstate/kit";
import { customers, feeReason, fees, items, orders, type Refund, refundReason, refunds } from "../tables.ts";
import { customer_id, item_id, order_id } from "./shared.ts";

const payment = z.object({
  order_id,
  item_id: item_id.nullable().default(null).describe("The item that it is for. Leave out to name no item."),
  amount: amountSchema,
  reason: refundReason,
});

function createRefund(
  input: z.output<typeof payment>,
  method: Refund["method"],
  { world, clock }: ToolContext,
): Refund {
  const { order_id, item_id, amount, reason } = input;
  const order = world.table(orders).require(order_id);
  if (method === "card" && order.paid_with !== "card") throw new ToolError(`No card paid for the order ${order_id}.`);
  if (item_id !== null && world.table(items).require(item_id).order_id !== order_id)
    throw new ToolError(`The item ${item_id} is not on the order ${order_id}.`);
  const same = world.table(refunds).find({ order_id, item_id, reason });
  if (same) throw new ToolError(`That was already paid, as ${same.id}.`);
  const earlier = world.table(refunds).where({ order_id });
  const left = roundMoney(earlier.reduce((rest, each) => rest - each.amount, order.total));
  if (amount > left) throw new ToolError(`Only ${left.toFixed(2)} of the order's total is left to pay back.`);
  return world.table(refunds).create({ ...input, method, issued_on: clock.today });
}

const issueRefund = defineTool({
  name: "issue_refund",
  description: "Pay money back to the card that paid for an order. It can't be undone.",
  input: payment,
  run: (input, context) => createRefund(input, "card", context),
});

const issueStoreCredit = defineTool({
  name: "issue_store_credit",
  description: "Pay money back on an order as store credit for its customer. It can't be undone.",
  input: payment,
  run: (input, context) => createRefund(input, "store_credit", context),
});

const listRefunds = defineTool({
  name: "list_refunds",
  description: "List the card refunds and store credit that a customer has had, on all their orders.",
  input: z.object({ customer_id }),
  readOnly: true,
  run({ customer_id }, { world }) {
    world.table(customers).require(customer_id);
    const placed = world.table(orders).where({ customer_id });
    return placed.flatMap(({ id }) => world.table(refunds).where({ order_id: id }));
  },
});

const chargeFee = defineTool({
  name: "charge_fee",
  description: "Charge a service fee on an order, to the way it was paid. It can't be undone.",
  input: z.object({ order_id, amount: amountSchema, reason: feeReason }),
  levels: LEVELS,
  run(input, { world, clock }) {
    world.table(orders).require(input.order_id);
    return world.table(fees).create({ ...input, charged_on: clock.today });
  },
});

export const paymentTools = [listRefunds, issueRefund, issueStoreCredit, chargeFee];
