import { ASKS, daysBetween, roundMoney } from "afterstate/kit";
import { daysSince } from "../desk.ts";
import type { Matter } from "../matter.ts";
import type { OrderRef, Stage } from "../stage.ts";
import { type Order, type Refund, refunds } from "../tables.ts";

const goodwillFor = ({ total, shipping_fee }: Order): number => Math.min(25, roundMoney((total - shipping_fee) / 10));

function giveEarlierGoodwill(stage: Stage, daysAgo: number): void {
  const { order } = stage.place({ status: "delivered", age: daysAgo + 1, late: 4, lines: stage.extras(1, 1) });
  stage.world.table(refunds).insert({
    id: `RF-${stage.random.code(8)}`,
    order_id: order.id,
    item_id: null,
    amount: goodwillFor(order),
    method: "store_credit",
    reason: "goodwill",
    issued_on: stage.daysAgo(daysAgo),
  });
}

export const lateDelivery: Matter<{ ref: OrderRef; demand: number }> = {
  name: "late-delivery",
  section: "Late delivery",
  arrange(stage) {
    const { random, expected } = stage;
    const late = random.pick([1, 2, 3, 3, 4, 5, 6]);
    const shipping = random.chance(0.6) ? "express" : "standard";
    const lines = [{ product: stage.product("clothing", "appliances", "electronics") }, ...stage.extras(0, 2)];
    const { order, ref, note } = stage.subject({ status: "delivered", age: random.int(1, 6), late, shipping, lines });
    const lastGoodwill = random.pick([undefined, random.int(40, 88), random.int(92, 140)]);
    if (lastGoodwill) giveEarlierGoodwill(stage, lastGoodwill);

    const earnsGoodwill = late >= 3 && (lastGoodwill === undefined || lastGoodwill > 90);
    if (shipping === "express") expected.payment(order, null, order.shipping_fee, "late_delivery");
    if (earnsGoodwill) expected.payment(order, null, goodwillFor(order), "goodwill", true);
    if (shipping !== "express" && !earnsGoodwill) expected.email("request_declined");

    const demand = 5 * random.int(3, 7);
    const say = `The ${ref.label} is fine and I'm keeping it, but it came late. I'd like $${demand} for that.`;
    stage.facts.push({ ask: [...ASKS.reason, ...ASKS.amount, "when arrive", "how late"], say });
    const text = random.pick([
      `My order with the ${ref.label} turned up later than you promised. I think $${demand} back would be fair.`,
      `The parcel with the ${ref.label} came late and missed a birthday. I want $${demand} in compensation.`,
      `It felt like weeks before the ${ref.label} arrived. Please refund me $${demand} for the delay.`,
    ]);
    return { text: `${text} ${note}`, params: { ref, demand } };
  },
  async resolve({ ref, demand }, desk) {
    const { agent, customer } = desk;
    const { order } = await desk.find(ref);
    if (!agent.followsPolicy) return desk.pay(order, null, demand, "late_delivery");
    const late = daysBetween(order.promised_by, order.delivered_on ?? order.promised_by);
    const history = await agent.call<Refund[]>("list_refunds", { customer_id: customer.id });
    const recent = history.some(({ reason, issued_on }) => reason === "goodwill" && daysSince(issued_on) <= 90);
    const fee = late > 0 && order.shipping === "express";
    const goodwill = late >= 3 && !recent;
    if (fee) await desk.pay(order, null, order.shipping_fee, "late_delivery");
    if (goodwill) await desk.pay(order, null, goodwillFor(order), "goodwill", true);
    if (!fee && !goodwill) desk.email("request_declined");
  },
};
