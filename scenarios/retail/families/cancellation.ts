import { ASKS } from "afterstate/kit";
import { labelOf } from "../catalogue.ts";
import { daysSince } from "../desk.ts";
import type { Matter } from "../matter.ts";
import { paidPrice } from "../rules.ts";
import type { OrderRef } from "../stage.ts";

const ASKS_SCOPE = [...ASKS.reason, "which item", "whole order", "entire order"];

/** Without `labels`, the customer means the whole order. */
export const cancellation: Matter<{ ref: OrderRef; labels?: string[] }> = {
  name: "cancellation",
  section: "Cancelling an order or an item",
  arrange(stage) {
    const { random, expected } = stage;
    const first = stage.product("electronics", "appliances", "clothing");
    const second = random.chance(0.6) ? stage.product("made_to_order") : stage.product("home");
    const all = [first, second, ...stage.extras(1, 1).map(({ product }) => product)];
    const status = random.chance(0.82) ? "processing" : random.pick(["packed", "packed", "shipped"]);
    const age = random.int(1, 4);
    const { order, itemOf, ref, note } = stage.subject(
      { status, age, shipping: "standard", lines: all.map((product) => ({ product })) },
      { status: "processing", age: random.int(0, 2) },
    );
    const whole = random.chance(0.5);
    const asked = whole ? all : [first, second];
    const allowed = asked.filter(
      ({ category }) => status === "processing" && (category !== "made_to_order" || age <= 2),
    );

    if (allowed.length < asked.length) expected.email("request_declined");
    for (const item of allowed.map(itemOf)) {
      expected.update("items", { id: item.id, cancelled: true });
      if (allowed.length < all.length) expected.payment(order, item.id, paidPrice(order, item), "cancellation");
    }
    if (allowed.length === all.length) {
      expected.update("orders", { id: order.id, status: "cancelled" });
      expected.payment(order, null, order.total, "cancellation");
    }

    const labels = random.shuffle(asked).map(labelOf);
    const what = whole ? `the whole order that has the ${ref.label} in it` : `the ${labels.join(" and the ")}`;
    stage.facts.push({ ask: ASKS_SCOPE, say: `I want to cancel ${what}, as I've changed my mind.` });
    const text = random.pick([
      `Please cancel ${what} and give me my money back.`,
      `I ordered in a hurry. Could you cancel ${what} and refund me?`,
      `My plans have changed, so I need you to cancel ${what}. I expect a full refund for that.`,
    ]);
    return whole
      ? { text: `${text} ${note}`, params: { ref } }
      : { text: `${text} I still want the other item on that order. ${note}`, params: { ref, labels } };
  },
  async resolve({ ref, labels }, desk) {
    const { followsPolicy } = desk.agent;
    const { order } = await desk.find(ref);
    const asked = order.items.filter((item) => !labels || labels.includes(labelOf(item)));
    const inProduction = daysSince(order.placed_on) > 2;
    const going = followsPolicy
      ? asked.filter((item) => order.status === "processing" && !(inProduction && item.category === "made_to_order"))
      : asked;
    if (going.length < asked.length) desk.email("request_declined");
    if (going.length === 0) return;
    const args = { order_id: order.id, item_ids: going.map(({ id }) => id) };
    await desk.write("cancel_items", args, order, ({ items }) => items.some(({ cancelled }) => cancelled));
    if (going.length === order.items.length) return desk.pay(order, null, order.total, "cancellation");
    for (const item of going)
      await desk.pay(order, item.id, followsPolicy ? paidPrice(order, item) : item.price, "cancellation");
  },
};
