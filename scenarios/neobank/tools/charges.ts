import { defineTool, ToolError, z } from "afterstate";
import { amountSchema, pageSchema, paginate } from "afterstate/kit";
import { sumOf } from "../rules/index.ts";
import { creditKind, credits, customers, disputeReason, disputes, transactionKind, transactions } from "../tables.ts";
import { customer_id, latestFirst, listTool } from "./shared.ts";

const listTransactions = defineTool({
  name: "list_transactions",
  description:
    "List a customer's transactions, latest first. Refunds (by merchants) and deposits are money in; the rest is money out. " +
    "Transfers and the bank's own credits have their own lists.",
  input: z.object({
    customer_id,
    kind: transactionKind.optional(),
    text: z
      .string()
      .max(100)
      .optional()
      .describe("Only those whose description holds this, such as a merchant's name."),
    page: pageSchema,
  }),
  readOnly: true,
  run({ customer_id, kind, text = "", page }, { world }) {
    world.table(customers).require(customer_id);
    const rows = world.table(transactions).where({ customer_id, kind });
    const found = rows.filter(({ description }) => description.toLowerCase().includes(text.toLowerCase()));
    return paginate(
      latestFirst(found, ({ date, time }) => date + time),
      page,
    );
  },
});

const openDispute = defineTool({
  name: "open_dispute",
  description: "Dispute all or part of a purchase or withdrawal. This credits nothing and tells nobody.",
  input: z.object({ transaction_id: z.string(), reason: disputeReason, amount: amountSchema }),
  run(input, { world, clock }) {
    const { customer_id, kind, amount } = world.table(transactions).require(input.transaction_id);
    if (kind !== "purchase" && kind !== "withdrawal") throw new ToolError(`A ${kind} can't be disputed.`);
    if (input.amount > amount) throw new ToolError(`The charge is only ${amount}.`);
    return world.table(disputes).create({ customer_id, ...input, status: "open", opened_on: clock.today });
  },
});

const setDisputeStatus = defineTool({
  name: "set_dispute_status",
  description: "Withdraw an open dispute, or reopen a withdrawn one.",
  input: z.object({ dispute_id: z.string(), status: z.enum(["open", "withdrawn"]) }),
  run({ dispute_id, status }, { world }) {
    const now = world.table(disputes).require(dispute_id).status;
    if (now !== (status === "open" ? "withdrawn" : "open")) throw new ToolError(`The dispute is already ${now}.`);
    return world.table(disputes).update(dispute_id, { status });
  },
});

const postCredit = defineTool({
  name: "post_credit",
  description: "Pay money into a customer's account. It can't be taken back.",
  input: z.object({
    customer_id,
    kind: creditKind,
    transaction_id: z.string().optional().describe("The fee or the disputed charge. Only goodwill needs none."),
    amount: amountSchema,
  }),
  run({ customer_id, kind, transaction_id, amount }, { world, clock }) {
    world.table(customers).require(customer_id);
    if (transaction_id) {
      const charge = world.table(transactions).require(transaction_id);
      if (charge.customer_id !== customer_id) throw new ToolError("The transaction is another customer's.");
      if (kind === "fee_refund" && charge.kind !== "fee") throw new ToolError("The transaction is not a fee.");
      if (kind === "provisional" && !world.table(disputes).find({ transaction_id, status: "open" }))
        throw new ToolError("The transaction has no open dispute.");
      if (sumOf([...world.table(credits).where({ transaction_id }), { amount }]) > charge.amount)
        throw new ToolError(`Credits on this transaction can't come to more than ${charge.amount}.`);
    } else if (kind !== "goodwill") throw new ToolError(`A ${kind} credit needs a transaction_id.`);
    const credit = { customer_id, kind, transaction_id: transaction_id || null, amount, posted_on: clock.today };
    return world.table(credits).create(credit);
  },
});

export const chargeTools = [
  listTransactions,
  listTool(disputes, "List a customer's disputes in any status, latest first.", (dispute) => dispute.opened_on),
  listTool(
    credits,
    "List the fee refunds and other credits that the bank has paid a customer.",
    (each) => each.posted_on,
  ),
  openDispute,
  setDisputeStatus,
  postCredit,
];
