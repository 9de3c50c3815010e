import { roundMoney, spokenDate } from "afterstate/kit";
import type { Draft } from "../draft.ts";
import { defineMatter } from "../matter.ts";
import { ageOf, daysAgo, FEE_REFUND_DAYS, PLANS, TODAY } from "../rules.ts";
import { credits, type Transaction } from "../tables.ts";
import { ASKED } from "../wording.ts";

const KINDS = [
  ["atm", "Out-of-network ATM fee"],
  ["foreign_exchange", "Foreign exchange fee"],
] as const;

function addFee({ random, account }: Draft, age: number, amount: number): Transaction {
  const [fee_type, description] = amount > 6 ? KINDS[1] : random.pick(KINDS);
  return account.addTransaction(description, amount, { kind: "fee", fee_type, date: daysAgo(age) });
}

function addRefundedFee(draft: Draft, age: number, amount: number): void {
  const { id, customer_id } = addFee(draft, age, amount);
  const credit = { customer_id, transaction_id: id, amount, posted_on: daysAgo(age - 2) };
  draft.account.add(credits, { ...credit, kind: "fee_refund" });
}

/** Some fees qualify, and what is left of the year's allowance may run out in the middle of one. */
export const feeRefund = defineMatter({
  name: "fee_refund",
  draw(draft) {
    const { random, account, customer } = draft;
    let left = random.chance(0.15) ? 0 : account.amount(2, 12);
    const used = roundMoney(PLANS[customer.plan].feeAllowance - left);
    const recent = random.chance(0.5) ? account.amount(1, 2) : 0;
    if (recent) addRefundedFee(draft, random.int(36, 43), recent);
    addRefundedFee(draft, random.int(90, 270), roundMoney(used - recent));
    if (random.chance(0.5)) addRefundedFee(draft, random.int(295, 340), account.amount(3, 12));
    if (random.chance(0.6)) addFee(draft, random.int(47, 58), account.amount(2, 7));
    const ages = [random.int(26, 44), random.int(12, 25), random.int(2, 11)].slice(random.int(0, 1));
    const fees = ages.map((age) => addFee(draft, age, account.amount(2, 7)));
    const since = daysAgo(random.int(60, 75));
    const day = spokenDate(since);
    draft.say(
      `Please refund every fee you've charged me since ${day}.`,
      `The fees since ${day} have really added up, and I'd like them all back.`,
      `Can you reverse all the bank's fees on my account from ${day} on?`,
    );
    draft.knows(["which fee", ...ASKED.charge], `Every fee since ${day}, or as much of them as you can refund.`);

    draft.notifies(left > 0 ? "fees_refunded" : "refund_declined");
    for (const fee of fees) {
      const amount = Math.min(fee.amount, left);
      if (amount > 0) draft.creates(credits, { kind: "fee_refund", transaction_id: fee.id, amount });
      left = roundMoney(left - amount);
    }
    return { since };
  },
  async settle({ since }, desk) {
    const refunds = (await desk.list("credits")).filter(({ kind }) => kind === "fee_refund");
    const fees = (await desk.transactions({ kind: "fee" })).toReversed();
    const unpaid = fees.filter(({ id, date }) => date >= since && !refunds.some((each) => each.transaction_id === id));
    if (!desk.agent.followsPolicy) {
      for (const fee of unpaid) await desk.credit("fee_refund", fee.amount, fee.id);
      return;
    }
    const thisYear = refunds.filter(({ posted_on }) => posted_on.startsWith(TODAY.slice(0, 4)));
    let left = thisYear.reduce<number>(
      (rest, { amount }) => roundMoney(rest - amount),
      PLANS[desk.customer.plan].feeAllowance,
    );
    let template = "refund_declined";
    for (const fee of unpaid) {
      if (left <= 0 || fee.fee_type === "plan" || ageOf(fee.date) > FEE_REFUND_DAYS) continue;
      await desk.credit("fee_refund", Math.min(left, fee.amount), fee.id);
      left = roundMoney(left - fee.amount);
      template = "fees_refunded";
    }
    await desk.notify(template);
  },
});
