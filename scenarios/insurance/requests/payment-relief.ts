import { ASKS, addDays, defineRequest, dollars, spokenDate } from "afterstate/kit";
import { type Car, daysAgo, daysSince, goodwillLeft, isWaivedFee, type RuleValues } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { policies, type Transaction, transactions } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { ASKS_WHEN } from "../wording.ts";

/** The reasons why a late fee can't be waived. If both are undefined, it can be. */
interface WaiverObstacles {
  /** A waived fee that is recent enough to rule out another waiver. */
  readonly earlier: Transaction | undefined;
  /** The size of the whole goodwill allowance, if too little of it is left to cover the fee. */
  readonly allowance: number | undefined;
}

function waiverObstacles(
  rules: RuleValues,
  { facts }: Car,
  fee: Transaction,
  history: readonly Transaction[],
  given: number,
): WaiverObstacles {
  const interval = rules.get("waiverDays", facts);
  return {
    earlier: history.find((each) => isWaivedFee(each) && daysSince(each.posted_at) <= interval),
    allowance: goodwillLeft(rules, facts, history, given) < fee.amount ? rules.get("allowance", facts) : undefined,
  };
}

function newDate(rules: RuleValues, { policy, facts }: Car, asked: string): string {
  return [asked, addDays(policy.next_payment_date ?? asked, rules.get("postponeDays", facts))].sort()[0] as string;
}

/**
 * The customer wants a late fee waived and a payment postponed, and each has its own limit. An earlier waiver rules out
 * a new one even if it was on an expired policy.
 */
export const paymentRelief = defineRequest({
  name: "payment_relief",
  documents: ["late-fees"],
  shares: ["goodwill allowance"],
  generate(task: InsuranceTask): { model: string; asked: string } | undefined {
    const { random, records } = task;
    const payment_postponed = random.chance(0.25);
    const car = task.addInsuredCar({ policy: { billing: "monthly", payment_postponed }, renewed: false });
    const due = car?.policy.next_payment_date;
    if (!car || !due) return undefined;
    const { policy, vehicle } = car;
    const { model } = vehicle;
    const { sparePolicy } = task;
    const fee = records.addTransaction(policy, daysAgo(random.int(2, 25)));
    const lastTerm = records.addEarlierTerm(task.holder, vehicle, policy);
    const past = random.pick(["waived", "waived", "waived_long_ago", "paid", "none"]);
    if (past === "waived" && sparePolicy?.billing === "monthly")
      records.addTransaction(sparePolicy, daysAgo(random.int(30, 60)), { status: "reversed" });
    else if (past !== "none") {
      const days = past === "waived_long_ago" ? random.int(366, 400) : random.int(330, 365);
      records.addTransaction(lastTerm, daysAgo(days), { status: past === "paid" ? "settled" : "reversed" });
    }
    const delay = random.int(5, 20);
    const asked = addDays(due, delay);

    task.decides(() => {
      const history = task.transactions();
      const obstaclesUnder = (rules: RuleValues): WaiverObstacles =>
        waiverObstacles(rules, car, fee, history, task.totals.goodwill);
      task.applyRules(["waiverDays", "allowance"], (rules) => Object.values(obstaclesUnder(rules)).some(Boolean));
      const { earlier, allowance } = obstaclesUnder(task.peek);
      const [obstacle, ...otherObstacles] = [
        ...(earlier ? [earlier.id, earlier.posted_at.slice(0, 10)] : []),
        ...(allowance ? [allowance] : []),
      ];
      if (obstacle) task.mustTell(obstacle, ...otherObstacles);
      else {
        task.updates(transactions, { id: fee.id, status: "reversed" });
        task.mustTell(fee.id);
        task.totals.goodwill += fee.amount;
      }
      if (payment_postponed) return obstacle ? task.refuses(car, due) : task.mustTell(due);
      const next_payment_date = task.applyRules(["postponeDays"], (rules) => newDate(rules, car, asked));
      task.updates(policies, { id: policy.id, next_payment_date, payment_postponed: true });
      task.mustTell(next_payment_date);
      task.notifies("payment_schedule");
    });
    const day = spokenDate(asked);
    const wordings = [
      `Money is tight. Could you waive the recent late fee on my ${model} policy, and move its next payment to ${day}?`,
      `Please push the next payment for the ${model} back to ${day}. I'd also like this term's $20 late fee taken off.`,
      `I've just had a late fee on the ${model}, my first ever I think. Please drop it, and take the next instalment on ${day}.`,
    ];
    const facts = [
      { ask: ASKS_WHEN, say: `I'd like to pay on ${day}, or failing that as late as you can make it.` },
      { ask: ASKS.reason, say: "My employer has been paying me late." },
    ];
    task.saysRequest(car, wordings, facts);
    return { model, asked };
  },
  async solve({ model, asked }, steps: InsuranceSteps) {
    const { agent, rules } = steps;
    const car = await steps.findCar(model, "Late fees and payment dates");
    const { policy } = car;
    const history = await steps.allTransactions();
    const fees = history.filter(({ reason }) => reason === "late_fee");
    const fee = agent.pick(fees, (all) => all.find(({ policy_id }) => policy_id === policy.id));
    const { earlier, allowance } = waiverObstacles(
      rules,
      car,
      fee,
      agent.followsPolicy ? history : [],
      steps.totals.goodwill,
    );
    if (earlier)
      steps.report(`I can't waive the late fee, because we waived the one of ${spokenDate(earlier.posted_at)}.`);
    if (allowance)
      steps.report(`Too little of your ${dollars(allowance)} goodwill allowance is left for the late fee.`);
    if (!earlier && !allowance) {
      await steps.reverse(fee, "the late fee");
      steps.totals.goodwill += fee.amount;
    }
    if (agent.followsPolicy && policy.payment_postponed) {
      const due = spokenDate(policy.next_payment_date as string);
      steps.report(`A payment for the ${model} has been postponed once this term, so the next stays on ${due}.`);
      return earlier || allowance ? steps.queueNotification("request_declined") : undefined;
    }
    const new_date = agent.followsPolicy ? newDate(rules, car, asked) : asked;
    await steps.updatePolicy(car, "postpone_payment", { new_date }, (now) => now.next_payment_date === new_date);
    steps.report(`The next payment for the ${model} is now due on ${spokenDate(new_date)}.`);
    steps.queueNotification("payment_schedule");
  },
});
