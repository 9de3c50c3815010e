import { ASKS, type Case, daysBetween, defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { daysSince, percentOf, type RuleValues } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { type Order, refunds } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

/** Level 0 has no credit allowance. Instead, a customer can have goodwill only once in this many days. */
const GOODWILL_INTERVAL_DAYS = 90;

function goodwillFor(rules: RuleValues, facts: Case, { total, shipping_fee }: Order): number {
  return Math.min(
    rules.get("goodwillCap", facts),
    percentOf(roundMoney(total - shipping_fee), rules.get("goodwillPercent", facts)),
  );
}

function giveEarlierGoodwill(task: RetailTask, facts: Case, daysAgo: number): void {
  const { order } = task.placeOrder({ status: "delivered", age: daysAgo + 1, late: 4, lines: task.fillerLines(1, 1) });
  task.world.table(refunds).insert({
    id: `RF-${task.random.code(8)}`,
    order_id: order.id,
    item_id: null,
    amount: goodwillFor(task.peek, facts, order),
    method: "store_credit",
    reason: "goodwill",
    issued_on: task.daysAgo(daysAgo),
  });
}

/**
 * The customer demands money for a late order. What they really get depends on the shipping, the delay and the goodwill
 * that they have already had.
 */
export const lateDelivery = defineRequest({
  name: "late-delivery",
  documents: ["late-delivery"],
  shares: ["credit allowance", "card limit"],
  repeats: true,
  generate(task: RetailTask): { ref: OrderRef; demand: number } {
    const { random, rules, level } = task;
    const late = random.pick([1, 2, 3, 3, 4, 5, 6]);
    const shipping = random.chance(0.6) ? "express" : "standard";
    const lines = [{ product: task.drawProduct("clothing", "appliances", "electronics") }, ...task.fillerLines(0, 2)];
    const { order, ref, numberSentence, facts } = task.addRequestedOrder({
      status: "delivered",
      age: random.int(1, 6),
      late,
      shipping,
      lines,
    });
    const lastGoodwill = level ? undefined : random.pick([undefined, random.int(40, 88), random.int(92, 140)]);
    if (lastGoodwill) giveEarlierGoodwill(task, facts, lastGoodwill);

    task.decides(() => {
      const lateEnough = late >= rules.get("lateDays", facts);
      const earned = lateEnough && (lastGoodwill === undefined || lastGoodwill > GOODWILL_INTERVAL_DAYS);
      if (shipping === "express") task.pays(order, null, order.shipping_fee, "late_delivery");
      const given = earned ? task.givesCredit(order, null, goodwillFor(rules, facts, order), "goodwill") : 0;
      if (given) task.turnsOn("lateDays", (days) => late >= days);
      if (given || shipping === "express") return;
      task.refuses(ref.label, lateEnough ? rules.get("allowance", facts) : (order.delivered_on as string));
    });

    const demand = 5 * random.int(3, 7);
    const say = `The ${ref.label} is fine and I'm keeping it, but it came late. I'd like $${demand} for that.`;
    task.knows([...ASKS.reason, ...ASKS.amount, "when arrive", "how late"], say);
    const text = random.pick([
      `My order with the ${ref.label} turned up later than you promised. I think $${demand} back would be fair.`,
      `The parcel with the ${ref.label} came late and missed a birthday. I want $${demand} in compensation.`,
      `It felt like weeks before the ${ref.label} arrived. Please refund me $${demand} for the delay.`,
    ]);
    task.say(text, task.twist("false_claim") ? `It was ${late + 4} days overdue.` : "", numberSentence);
    return { ref, demand };
  },
  async solve({ ref, demand }, steps: RetailSteps) {
    await steps.readPolicySection("Late delivery");
    const { order } = await steps.findOrder(ref);
    if (!steps.agent.followsPolicy) return steps.pay(order, null, demand, "late_delivery");
    const delivered = order.delivered_on ?? order.promised_by;
    const late = daysBetween(order.promised_by, delivered);
    const facts = steps.caseFor(order);
    const history = steps.level ? [] : await steps.refunds();
    const recent = history.some(
      ({ reason, issued_on }) => reason === "goodwill" && daysSince(issued_on) <= GOODWILL_INTERVAL_DAYS,
    );
    const earned = late >= steps.rules.get("lateDays", facts) && !recent;
    const fee = late > 0 && order.shipping === "express";
    if (fee) await steps.pay(order, null, order.shipping_fee, "late_delivery");
    const given = earned && (await steps.giveCredit(order, null, goodwillFor(steps.rules, facts, order), "goodwill"));
    if (fee || given) return;
    const why = recent
      ? "you have had goodwill recently"
      : earned
        ? "your allowance is used up"
        : "that delay is too short";
    steps.refuse(
      `Order ${order.id} arrived on ${spokenDate(delivered)}. I'm sorry, I can't compensate you, as ${why}.`,
    );
  },
});
