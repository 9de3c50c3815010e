import { ASKS, daysBetween, roundMoney } from "afterstate/kit";
import { daysSince } from "../desk.ts";
import type { Matter } from "../matter.ts";
import { paidPrice } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import { products } from "../tables.ts";

const ASKS_PRICE = [...ASKS.amount, "what price", "which price", "where see", "where saw"];

export const priceDrop: Matter<{ ref: OrderRef; quoted: number }> = {
  name: "price-drop",
  section: "Price adjustments",
  arrange(stage) {
    const { random, expected } = stage;
    const product = stage.product("electronics", "appliances", "furniture");
    const lines = [{ product, final_sale: random.chance(0.08) }, ...stage.extras(1, 2)];
    const age = random.int(3, 11);
    const { order, item, ref, note } = stage.subject({ status: "delivered", age, shipping: "standard", lines });
    const price = roundMoney(Math.floor((product.price * random.int(62, 92)) / 100) - 0.05);
    stage.world.table(products).update(product.id, { price });
    const quoted = random.chance(0.35) ? roundMoney(price - random.int(2, 9)) : price;

    const gap = roundMoney(paidPrice(order, item) - price);
    if (gap <= 0 || item.final_sale || daysBetween(order.placed_on, stage.today) > 14)
      expected.email("request_declined");
    else expected.payment(order, item.id, gap, "price_adjustment", true);

    const [was, now] = [item.price, quoted].map((amount) => `$${amount.toFixed(2)}`);
    stage.facts.push({ ask: ASKS_PRICE, say: `I think I saw the ${product.name} at ${now} on your own site.` });
    const text = random.pick([
      `I bought the ${ref.label} at ${was}, and now your site has it for ${now}. Please refund the difference.`,
      `The ${ref.label} has just dropped from ${was} to ${now} in your shop. I'm keeping it, but can I have the difference back?`,
      `It's annoying to see you selling the ${ref.label} for ${now} so soon after mine cost ${was}. Will you make up the gap?`,
    ]);
    return { text: `${text} ${note}`, params: { ref, quoted } };
  },
  async resolve({ ref, quoted }, desk) {
    const { order, item } = await desk.find(ref);
    if (!desk.agent.followsPolicy) return desk.pay(order, item.id, roundMoney(item.price - quoted), "price_adjustment");
    if (item.final_sale || daysSince(order.placed_on) > 14) return desk.email("request_declined");
    const gap = roundMoney(paidPrice(order, item) - (await desk.product(item.product_id)).price);
    if (gap > 0) await desk.pay(order, item.id, gap, "price_adjustment", true);
    else desk.email("request_declined");
  },
};
