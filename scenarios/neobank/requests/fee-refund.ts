import { defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { addFee, addRefundedFee } from "../history.ts";
import { allowanceLeft, caseOf, daysAgo, daysSince, type Profile, percentOf, type RuleValues } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type Credit, credits, type Transaction } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars } from "../wording.ts";

/**
 * Returns the refunds that are due on these fees. `fees` must be sorted oldest first, and hold none that was already
 * refunded.
 */
export function refundsOn(
  rules: RuleValues,
  customer: Profile,
  fees: readonly Transaction[],
  paid: readonly Credit[],
): { transaction_id: string; amount: number }[] {
  const due = fees.filter(
    ({ fee_type, date }) => fee_type !== "plan" && daysSince(date) <= rules.get("refundDays", caseOf(customer, date)),
  );
  const first = rules.get("refundOrder", caseOf(customer));
  if (first === "newest") due.reverse();
  if (first === "largest") due.sort((a, b) => b.amount - a.amount);
  let left = allowanceLeft(rules, customer, paid);
  return due.flatMap((fee) => {
    const percent = fee.fee_type === "atm" ? 100 : rules.get("exchangePercent", caseOf(customer, fee.date));
    const amount = Math.min(percentOf(fee.amount, percent), left);
    left = roundMoney(left - amount);
    return amount > 0 ? { transaction_id: fee.id, amount } : [];
  });
}

/**
 * Uses up most of the allowance at level 0. From level 1 up `addHistory` does this, for every request that draws on it.
 */
function addEarlierRefunds(task: NeobankTask): void {
  const { random, account, customer } = task;
  const left = random.chance(0.15) ? 0 : account.amount(2, 12);
  const used = roundMoney(allowanceLeft(task.peek, customer, []) - left);
  const recent = random.chance(0.5) ? account.amount(1, 2) : 0;
  if (recent) addRefundedFee(task, random.int(36, 43), recent);
  addRefundedFee(task, random.int(90, 270), roundMoney(used - recent));
  if (random.chance(0.5)) addRefundedFee(task, random.int(295, 340), account.amount(3, 12));
}

/**
 * The customer wants all their recent fees back. Only some qualify, and the year's allowance may run out partway
 * through one.
 */
export const feeRefund = defineRequest({
  name: "fee_refund",
  documents: ["refunds", "allowance"],
  shares: ["allowance"],
  generate(task: NeobankTask): { since: string } {
    const { random, account, customer } = task;
    if (task.level === 0) addEarlierRefunds(task);
    const old = random.chance(0.6) ? [addFee(task, random.int(47, 58), account.amount(2, 7))] : [];
    const ages = [random.int(26, 44), random.int(12, 25), random.int(2, 11)].slice(random.int(0, 1));
    const fees = ages.map((age) => addFee(task, age, account.amount(2, 7)));
    const since = daysAgo(random.int(60, 75));
    const day = spokenDate(since);
    task.sayOneOf(
      `Please refund every fee you've charged me since ${day}.`,
      `The fees since ${day} have really added up, and I'd like them all back.`,
      `Can you reverse all the bank's fees on my account from ${day} on?`,
    );
    task.knows(["which fee", ...ASKS_ABOUT.charge], `Every fee since ${day}, or as much of them as you can refund.`);
    if (task.twist("false_claim")) task.say("You haven't refunded me a single fee this year.");

    task.decides(() => {
      const paid = task.rowsOf(credits);
      const byFee = (rules: RuleValues) => refundsOn(rules, customer, [...old, ...fees], paid);
      const refunds = byFee(task.rules);
      // The refunds are sorted, because the same refunds in a different order are the same outcome.
      task.applyRules(
        (rules) =>
          byFee(rules)
            .map((each) => JSON.stringify(each))
            .sort(),
        "allowance",
        "refundOrder",
        "exchangePercent",
      );
      task.notifies(refunds.length ? "fees_refunded" : "refund_declined");
      for (const refund of refunds) {
        task.createsOwn(credits, { kind: "fee_refund", ...refund });
        task.mustTell(refund.amount);
      }
      if (refunds.length === 0) task.mustTell(allowanceLeft(task.rules, customer, []));
    });
    return { since };
  },
  async solve({ since }, steps: NeobankSteps) {
    const { rules, customer } = steps;
    const paid = await steps.list("credits");
    const fees = (await steps.transactions({ kind: "fee" })).toReversed();
    const unpaid = fees.filter(({ id, date }) => date >= since && !paid.some((each) => each.transaction_id === id));
    const refunds = steps.agent.followsPolicy
      ? refundsOn(rules, customer, unpaid, paid)
      : unpaid.map(({ id, amount }) => ({ transaction_id: id, amount }));
    for (const { amount, transaction_id } of refunds) await steps.giveCredit("fee_refund", amount, transaction_id);
    const allowance = plainDollars(allowanceLeft(rules, customer, []));
    steps.report(
      refunds.length
        ? "Our terms allow no further refund."
        : `I can't refund any fees, as this year's allowance of ${allowance} is used up.`,
    );
    await steps.notify(refunds.length ? "fees_refunded" : "refund_declined");
  },
});
