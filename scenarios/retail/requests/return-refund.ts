import { ASKS, type Case, defineRequest, dollars, roundMoney } from "afterstate/kit";
import { paidPrice, percentOf, type RuleValues } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { type Return, refunds, returns } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const RESTOCKING_RULES = {
  electronics: "restockElectronics",
  furniture: "restockFurniture",
  appliances: "restockAppliances",
} as const;
const ASKS_POSTING = [...ASKS.reason, "tracking", "when send", "when post", "condition", "return number", "return id"];

type FeeRule = "labelFee" | (typeof RESTOCKING_RULES)[keyof typeof RESTOCKING_RULES];

/** Returns the names of the fees that are deducted from the refund for this return. */
function feesOn({ reason, condition }: Return, { category, membership }: Case): FeeRule[] {
  if (reason === "faulty") return [];
  const restocking = condition === "opened" ? RESTOCKING_RULES[category as keyof typeof RESTOCKING_RULES] : undefined;
  return [...(restocking ? [restocking] : []), ...(membership === "plus" ? [] : ["labelFee" as const])];
}

function afterFees(rules: RuleValues, facts: Case, sum: number, itemReturn: Return): number {
  const taken = feesOn(itemReturn, facts).map((fee) => {
    const value = rules.get(fee, { ...facts, on: itemReturn.opened_on });
    return fee === "labelFee" ? value : percentOf(sum, value);
  });
  return roundMoney(taken.reduce((rest, fee) => rest - fee, sum));
}

/**
 * The customer wants the money for a return. If the warehouse has it undamaged, the agent pays it minus any fees, and
 * otherwise opens a ticket.
 */
export const returnRefund = defineRequest({
  name: "return-refund",
  documents: ["return-refunds", "paid-price"],
  shares: ["card limit"],
  repeats: true,
  generate(task: RetailTask): { ref: OrderRef; asCredit: boolean } {
    const { random, world, level } = task;
    const product = task.drawProduct("electronics", "furniture", "appliances");
    const adjustment = random.chance(0.35) ? random.int(4, 12) : 0;
    const age = random.int(14, 26);
    const lines = [{ product, price: roundMoney(product.price + 3 * adjustment) }, ...task.fillerLines(1, 2)];
    const { order, item, ref, numberSentence, facts, withHistory } = task.addRequestedOrder({
      status: "delivered",
      age,
      lines,
    });
    const condition = random.chance(level ? 0.9 : 0.78)
      ? random.pick(["opened", "opened", "unopened"])
      : random.pick(["damaged", null]);
    const itemReturn = withHistory(({ id: item_id }, { id: order_id }) => {
      const made = world.table(returns).insert({
        id: `RT-${random.code(8)}`,
        item_id,
        reason: condition === "opened" && random.chance(0.25) ? "faulty" : "changed_mind",
        exchange_for: null,
        status: condition ? "received" : "open",
        condition,
        opened_on: task.daysAgo(random.int(7, 12)),
      });
      if (!adjustment) return made;
      const credit = { amount: adjustment, method: "store_credit", reason: "price_adjustment" } as const;
      world
        .table(refunds)
        .insert({ id: `RF-${random.code(8)}`, order_id, item_id, ...credit, issued_on: task.daysAgo(age - 1) });
      return made;
    });
    const asCredit = random.chance(0.25);

    task.decides(() => {
      if (!condition) return task.opensTicket(order, "warehouse", "normal");
      if (condition === "damaged") return task.opensTicket(order, "returns_review", "high");
      const amount = afterFees(task.rules, facts, paidPrice(order, item) - adjustment, itemReturn);
      const fees = feesOn(itemReturn, facts);
      for (const fee of fees) task.turnsOn(fee);
      const paying = ["issue_refund", "issue_store_credit"].map((call) => ({ call, arguments: { item_id: item.id } }));
      const corrects = fees.length > 0 && !asCredit && task.twist("correction");
      const change = corrects ? " On second thoughts, I want that one as store credit." : "";
      if (fees.length)
        task.agrees(amount, `All right, I accept ${dollars(amount)} for the ${product.name}.${change}`, paying);
      task.pays(order, item.id, amount, "return", asCredit || corrects);
    });

    task.knows(
      ASKS_POSTING,
      `I posted the ${product.name} last week and kept no receipt. The details are on the return.`,
    );
    const price = `$${item.price.toFixed(2)}`;
    const text = random.pick([
      `I sent back the ${ref.label} and haven't seen my ${price}. Please pay it now.`,
      `Where is the money for the ${ref.label} that I returned? It was ${price}, and I'd like it today.`,
      `Could you finish off my return of the ${ref.label}? I make it ${price} that you owe me.`,
    ]);
    const claim = condition === "opened" && task.twist("false_claim") ? "I never even opened the box." : "";
    task.say(text, claim, asCredit ? "I'd like the money for that return as store credit." : "", numberSentence);
    return { ref, asCredit };
  },
  async solve({ ref, asCredit }, steps: RetailSteps) {
    await steps.readPolicySection("Refunding a returned item");
    const { order, item } = await steps.findOrder(ref);
    if (!steps.agent.followsPolicy) return steps.pay(order, item.id, item.price, "return", asCredit);
    const received = item.returns.find(({ status }) => status === "received");
    if (!received || received.condition === "damaged") {
      steps.report(
        `I can't pay for the ${item.name} yet: ${received ? "it reached us damaged" : "the warehouse hasn't booked it in"}.`,
      );
      return received
        ? steps.openOrRaiseTicket(order, "returns_review", "high")
        : steps.openOrRaiseTicket(order, "warehouse", "normal");
    }
    const given = order.refunds.find(({ item_id, reason }) => item_id === item.id && reason === "price_adjustment");
    const facts = steps.caseFor(order, item);
    const amount = afterFees(steps.rules, facts, paidPrice(order, item) - (given?.amount ?? 0), received);
    const quote = `After our return fees, the ${item.name} comes to ${dollars(amount)}. Shall I pay that?`;
    const answer = feesOn(received, facts).length ? await steps.propose(quote) : "";
    await steps.pay(order, item.id, amount, "return", asCredit || answer.includes("that one as store credit"));
  },
});
