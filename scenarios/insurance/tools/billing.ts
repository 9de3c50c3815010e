import { defineTool, type Tool, ToolError, z } from "afterstate";
import { amountSchema } from "afterstate/kit";
import { policies, type Transaction, transactions } from "../tables.ts";
import { policy_id, requireActivePolicy, sortedById } from "./shared.ts";

const listTransactions = defineTool({
  name: "list_transactions",
  description: "List a policy's charges, refunds and the payments of its last three instalments, in no set order.",
  input: z.object({ policy_id }),
  readOnly: true,
  run({ policy_id }, { world }) {
    world.table(policies).require(policy_id);
    return sortedById(world.table(transactions).where({ policy_id }));
  },
});

function postingTool(
  name: string,
  description: string,
  kind: Transaction["kind"],
  reasons: Transaction["reason"][],
): Tool {
  return defineTool({
    name,
    description,
    input: z.object({ policy_id, amount: amountSchema.describe("Dollars, above zero."), reason: z.enum(reasons) }),
    run(input, { world, clock }) {
      world.table(policies).require(input.policy_id);
      const posted = { kind, instalment: null, status: "settled", posted_at: clock.now } as const;
      return world.table(transactions).create({ ...input, ...posted });
    },
  });
}

const postCharge = postingTool("post_charge", "Charge the card on file for a policy.", "charge", [
  "policy_change",
  "cancellation",
  "late_fee",
]);

const issueRefund = postingTool("issue_refund", "Pay money to the card on file. It can't be undone.", "refund", [
  "policy_change",
  "cancellation",
  "goodwill",
]);

const reverseTransaction = defineTool({
  name: "reverse_transaction",
  description: "Reverse a settled payment or charge. This returns its whole amount to the customer's card.",
  input: z.object({ transaction_id: z.string() }),
  run({ transaction_id }, { world }) {
    const { kind, status } = world.table(transactions).require(transaction_id);
    if (kind === "refund") throw new ToolError("A refund can't be reversed.");
    if (status !== "settled") throw new ToolError(`The transaction ${transaction_id} is ${status}, not settled.`);
    return world.table(transactions).update(transaction_id, { status: "reversed" });
  },
});

const postponePayment = defineTool({
  name: "postpone_payment",
  description: "Move a monthly policy's next payment to a later date.",
  input: z.object({ policy_id, new_date: z.iso.date() }),
  run({ policy_id, new_date }, { world }) {
    const { next_payment_date, renewal_date } = requireActivePolicy(world, policy_id);
    if (!next_payment_date) throw new ToolError(`The policy ${policy_id} has no payment to come.`);
    if (new_date <= next_payment_date || new_date >= renewal_date)
      throw new ToolError(`The new date must be after ${next_payment_date} and before ${renewal_date}.`);
    return world.table(policies).update(policy_id, { next_payment_date: new_date, payment_postponed: true });
  },
});

export const billingTools = [listTransactions, postCharge, issueRefund, reverseTransaction, postponePayment];
