import { addDays, defineRequest, LEVELS, roundMoney, spokenDate } from "afterstate/kit";
import {
  allowanceLeft,
  chargeCase,
  daysAgo,
  type Profile,
  percentOf,
  type RuleValues,
  sumOf,
  TODAY,
} from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type Credit, credits, type Transaction } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT } from "../wording.ts";

/**
 * Returns the cashback that is due on a purchase. If it is too late to claim, it returns the last day for a claim
 * instead.
 */
function cashbackOn(
  rules: RuleValues,
  customer: Profile,
  purchase: Transaction,
  refunded: number,
  paid: readonly Credit[],
): number | string {
  const facts = chargeCase(customer, purchase);
  const lastDay = addDays(purchase.date, rules.get("cashbackDays", facts));
  if (lastDay < TODAY) return lastDay;
  const earned = percentOf(roundMoney(purchase.amount - refunded), rules.get("cashbackPercent", facts));
  return Math.min(earned, allowanceLeft(rules, customer, paid));
}

/**
 * The customer claims missing cashback. It is due on the purchase minus any refund, up to what is left of the year's
 * allowance.
 */
export const cashback = defineRequest({
  name: "cashback",
  levels: LEVELS,
  documents: ["cashback", "allowance"],
  shares: ["allowance"],
  generate(task: NeobankTask): { merchant: string; date: string } {
    const { random, account, customer } = task;
    const [merchant, age] = [task.unusedShop(), random.int(8, 36)];
    const purchase = account.addTransaction(merchant, account.amount(130, 420), { date: daysAgo(age) });
    const other = account.addTransaction(merchant, account.amount(70, 300), { date: daysAgo(age + random.int(2, 9)) });
    const { id: refund_of } = random.pick([purchase, purchase, other]);
    const refund = account.addTransaction(merchant, account.amount(15, 60), {
      kind: "refund",
      refund_of,
      date: daysAgo(random.int(1, 6)),
    });
    const refunded = refund_of === purchase.id ? refund.amount : 0;
    const day = spokenDate(purchase.date);
    task.sayOneOf(
      `The cashback on my ${merchant} purchase of ${day} never came. Please pay it.`,
      `I shopped at ${merchant} on ${day} and am still waiting for the cashback. Can you add it?`,
    );
    if (refunded && task.twist("false_claim")) task.say("The shop has refunded none of that purchase.");
    task.knows(ASKS_ABOUT.charge, `The cashback that I'm claiming is only for the ${merchant} purchase of ${day}.`);

    task.decides(() => {
      const paid = task.rowsOf(credits);
      const due = task.applyRules(
        (rules) => cashbackOn(rules, customer, purchase, refunded, paid),
        "cashbackDays",
        "cashbackPercent",
        "allowance",
      );
      if (typeof due === "number" && due > 0)
        task.createsOwn(credits, { kind: "goodwill", transaction_id: purchase.id, amount: due });
      task.mustTell(due || allowanceLeft(task.rules, customer, []));
    });
    return { merchant, date: purchase.date };
  },
  async solve({ merchant, date }, steps: NeobankSteps) {
    const { agent, rules, customer } = steps;
    const rows = await steps.transactions({ text: merchant });
    const purchase = agent.pick(rows, (all) => all.find((each) => each.kind === "purchase" && each.date === date));
    const refunded = agent.followsPolicy ? sumOf(rows.filter(({ refund_of }) => refund_of === purchase.id)) : 0;
    const due = cashbackOn(rules, customer, purchase, refunded, agent.followsPolicy ? await steps.list("credits") : []);
    if (typeof due === "string")
      return steps.report(`I'm sorry, that cashback could be claimed only until ${spokenDate(due)}.`);
    if (due > 0) return steps.giveCredit("goodwill", due, purchase.id);
    steps.report(
      `I can't pay the cashback, as this year's allowance of $${allowanceLeft(rules, customer, [])} is used up.`,
    );
  },
});
