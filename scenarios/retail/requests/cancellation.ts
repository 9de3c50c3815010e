import { ASKS, addDays, type Case, defineRequest, dollars, roundMoney, spokenDate } from "afterstate/kit";
import { labelOf } from "../catalogue.ts";
import { paidPrice, percentOf, type RuleValues, TODAY } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { type Item, items, type Order, orders } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const ASKS_SCOPE = [...ASKS.reason, "which item", "whole order", "entire order"];

type Payment = { readonly item_id: string | null; readonly amount: number };

/** Returns the payments that are due for cancelling these items. `count` is the number of items on the whole order. */
function paymentsFor(
  order: Order,
  toCancel: readonly Pick<Item, "id" | "price">[],
  count: number,
  percent: number,
): Payment[] {
  const net = (amount: number): number => roundMoney(amount - percentOf(amount, percent));
  if (toCancel.length === count) return [{ item_id: null, amount: net(order.total) }];
  return toCancel.map((item) => ({ item_id: item.id, amount: net(paidPrice(order, item)) }));
}

const totalOf = (payments: readonly Payment[]): number =>
  roundMoney(payments.reduce((sum, { amount }) => sum + amount, 0));

function lastDay(rules: RuleValues, facts: Case, order: Order): string {
  return addDays(order.placed_on, rules.get("madeToOrderDays", facts));
}

/**
 * The customer cancels some items, which `labels` names, or else the whole order. An order that is already packed can't
 * be cancelled, and a made-to-order item only for a few days.
 */
export const cancellation = defineRequest({
  name: "cancellation",
  documents: ["cancelling", "paid-price"],
  shares: ["card limit"],
  generate(task: RetailTask): { ref: OrderRef; labels?: string[] } {
    const { random, rules, level } = task;
    const first = task.drawProduct("electronics", "appliances", "clothing");
    const second = random.chance(0.6) ? task.drawProduct("made_to_order") : task.drawProduct("home");
    const all = [first, second, ...task.fillerLines(1, 1).map(({ product }) => product)];
    const status = random.chance(level ? 0.92 : 0.82) ? "processing" : random.pick(["packed", "packed", "shipped"]);
    const { order, itemOf, ref, numberSentence, facts } = task.addRequestedOrder(
      { status, age: random.int(1, level ? 5 : 4), shipping: "standard", lines: all.map((product) => ({ product })) },
      { status: "processing", age: random.int(0, 2) },
    );
    const whole = random.chance(0.5);
    const asked = whole ? all : [first, second];

    task.decides(() => {
      if (status !== "processing") return task.refuses(first.name, status);
      const last = second.category === "made_to_order" ? lastDay(rules, facts, order) : TODAY;
      if (last < TODAY) task.refuses(second.name, last);
      let toCancel = asked.filter((product) => product !== second || last >= TODAY).map(itemOf);
      const percent = rules.get("cancellationPercent", facts);
      task.turnsOn("cancellationPercent");
      if (toCancel.length > 1 && task.twist("correction")) {
        const total = totalOf(paymentsFor(order, toCancel, all.length, percent));
        task.declines(
          total,
          `Wait, don't cancel yet: I got mixed up. I want to keep the ${ref.label}. Cancel only the rest of what I listed.`,
        );
        toCancel = toCancel.slice(1);
      }
      // Pay the dearest item first. The order matters, because it decides which payments fit under the daily card
      // limit.
      const payments = paymentsFor(
        order,
        toCancel.toSorted((a, b) => (level ? b.price - a.price : 0)),
        all.length,
        percent,
      );
      const cancelling = { call: "cancel_items", arguments: { order_id: order.id } };
      task.agrees(totalOf(payments), `Yes, cancel, and pay me back the ${dollars(totalOf(payments))}.`, [cancelling]);
      for (const { id } of toCancel) task.updates(items, { id, cancelled: true });
      if (toCancel.length === all.length) task.updates(orders, { id: order.id, status: "cancelled" });
      for (const { item_id, amount } of payments) task.pays(order, item_id, amount, "cancellation");
    });

    const labels = random.shuffle(asked).map(labelOf);
    const what = whole ? `the whole order that has the ${ref.label} in it` : `the ${labels.join(" and the ")}`;
    task.knows(
      ASKS_SCOPE,
      level
        ? "My reason for cancelling is that I no longer need those things."
        : `I want to cancel ${what}, as I've changed my mind.`,
    );
    const text = random.pick([
      `Please cancel ${what} and give me my money back.`,
      `I ordered in a hurry. Could you cancel ${what} and refund me?`,
      `My plans have changed, so I need you to cancel ${what}. I expect a full refund for that.`,
    ]);
    task.say(text, whole ? "" : "I still want the other item on that order.", numberSentence);
    return whole ? { ref } : { ref, labels };
  },
  async solve({ ref, labels }, steps: RetailSteps) {
    const { followsPolicy } = steps.agent;
    await steps.readPolicySection("Cancelling an order or an item");
    const { order, item: first } = await steps.findOrder(ref);
    if (followsPolicy && order.status !== "processing") {
      return steps.refuse(`I'm sorry, order ${order.id} is already ${order.status}, so it can't be cancelled.`);
    }
    const facts = steps.caseFor(order);
    let toCancel = order.items.filter((item) => {
      if (labels && !labels.includes(labelOf(item))) return false;
      const last = followsPolicy && item.category === "made_to_order" ? lastDay(steps.rules, facts, order) : TODAY;
      if (last < TODAY)
        steps.refuse(`The ${item.name} is made to order, and could be cancelled only until ${spokenDate(last)}.`);
      return last >= TODAY;
    });
    const percent = steps.rules.get("cancellationPercent", facts);
    const basis = followsPolicy ? order : { ...order, discount: 0 };
    const payments = (): Payment[] =>
      paymentsFor(
        basis,
        toCancel.toSorted((a, b) => b.price - a.price),
        order.items.length,
        percent,
      );
    const quote = (): Promise<string> =>
      steps.propose(
        `Cancelling the ${toCancel.map(({ name }) => name).join(" and the ")} can't be undone, and would pay you back ${dollars(totalOf(payments()))} in all. Shall I go ahead?`,
      );
    if ((await quote()).includes("I want to keep")) {
      toCancel = toCancel.filter(({ id }) => id !== first.id);
      await quote();
    }
    const args = { order_id: order.id, item_ids: toCancel.map(({ id }) => id) };
    await steps.write("cancel_items", args, order, ({ items }) => items.some(({ cancelled }) => cancelled));
    steps.report(`I've cancelled the ${toCancel.map(({ name }) => name).join(" and the ")}.`);
    for (const { item_id, amount } of payments()) await steps.pay(order, item_id, amount, "cancellation");
  },
});
