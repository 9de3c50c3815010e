import { ASKS, roundMoney } from "afterstate/kit";
import type { Category } from "../catalogue.ts";
import type { Matter } from "../matter.ts";
import { paidPrice } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import { type Customer, type Return, refunds, returns } from "../tables.ts";

const RESTOCKING: Partial<Record<Category, number>> = { electronics: 0.15, furniture: 0.1 };
const ASKS_POSTING = [...ASKS.reason, "tracking", "when send", "when post", "condition", "return number", "return id"];

function lessFees(sum: number, { reason, condition }: Return, category: Category, { membership }: Customer): number {
  if (reason === "faulty") return roundMoney(sum);
  const restocking = condition === "opened" ? roundMoney(sum * (RESTOCKING[category] ?? 0)) : 0;
  return roundMoney(sum - restocking - (membership === "plus" ? 0 : 6.5));
}

export const returnRefund: Matter<{ ref: OrderRef; asCredit: boolean }> = {
  name: "return-refund",
  section: "Refunding a returned item",
  arrange(stage) {
    const { random, world, expected } = stage;
    const product = stage.product("electronics", "furniture", "appliances");
    const adjustment = random.chance(0.35) ? random.int(4, 12) : 0;
    const age = random.int(14, 26);
    const lines = [{ product, price: roundMoney(product.price + 3 * adjustment) }, ...stage.extras(1, 2)];
    const { order, item, ref, note } = stage.subject({ status: "delivered", age, lines });
    const condition = random.chance(0.78)
      ? random.pick(["opened", "opened", "unopened"])
      : random.pick(["damaged", null]);
    const sent = world.table(returns).insert({
      id: `RT-${random.code(8)}`,
      item_id: item.id,
      reason: condition === "opened" && random.chance(0.25) ? "faulty" : "changed_mind",
      exchange_for: null,
      status: condition ? "received" : "open",
      condition,
      opened_on: stage.daysAgo(random.int(7, 12)),
    });
    if (adjustment) {
      world.table(refunds).insert({
        id: `RF-${random.code(8)}`,
        order_id: order.id,
        item_id: item.id,
        amount: adjustment,
        method: "store_credit",
        reason: "price_adjustment",
        issued_on: stage.daysAgo(age - 1),
      });
    }
    const asCredit = random.chance(0.25);

    const amount = lessFees(paidPrice(order, item) - adjustment, sent, product.category, stage.customer);
    if (!condition) expected.ticket(order, "warehouse", "normal");
    else if (condition === "damaged") expected.ticket(order, "returns_review", "high");
    else expected.payment(order, item.id, amount, "return", asCredit);

    const say = `I posted the ${product.name} last week and kept no receipt. The details are on the return.`;
    stage.facts.push({ ask: ASKS_POSTING, say });
    const price = `$${item.price.toFixed(2)}`;
    const text = random.pick([
      `I sent back the ${ref.label} and haven't seen my ${price}. Please pay it now.`,
      `Where is the money for the ${ref.label} that I returned? It was ${price}, and I'd like it today.`,
      `Could you finish off my return of the ${ref.label}? I make it ${price} that you owe me.`,
    ]);
    const how = asCredit ? "I'd like the money for that return as store credit." : "";
    return { text: `${text} ${how} ${note}`, params: { ref, asCredit } };
  },
  async resolve({ ref, asCredit }, desk) {
    const { order, item } = await desk.find(ref);
    if (!desk.agent.followsPolicy) return desk.pay(order, item.id, item.price, "return", asCredit);
    const received = item.returns.find(({ status }) => status === "received");
    if (!received) return desk.escalate(order, "warehouse", "normal");
    if (received.condition === "damaged") return desk.escalate(order, "returns_review", "high");
    const given = order.refunds.find(({ item_id, reason }) => item_id === item.id && reason === "price_adjustment");
    const sum = paidPrice(order, item) - (given?.amount ?? 0);
    await desk.pay(order, item.id, lessFees(sum, received, item.category, desk.customer), "return", asCredit);
  },
};
