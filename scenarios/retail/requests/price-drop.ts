import { ASKS, addDays, defineRequest, dollars, roundMoney, spokenDate } from "afterstate/kit";
import { caseOf, paidPrice, percentOf, TODAY } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { products } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const ASKS_PRICE = [...ASKS.amount, "what price", "which price", "where see", "where saw"];

/** An order with standard shipping is delivered this many days after it is placed. */
const TRANSIT_DAYS = 5;

/**
 * The customer wants the difference after a price drop. The agent must use the price that was really paid and today's
 * real price, not the customer's figures.
 */
export const priceDrop = defineRequest({
  name: "price-drop",
  documents: ["price-adjustments", "paid-price"],
  shares: ["credit allowance"],
  repeats: true,
  generate(task: RetailTask): { ref: OrderRef; quoted: number } {
    const { random, rules, level } = task;
    const product = task.drawProduct("electronics", "appliances", "furniture");
    const lines = [{ product, final_sale: random.chance(0.08) }, ...task.fillerLines(1, 2)];
    const usual = { ...caseOf(task.customer), category: product.category, on: task.daysAgo(15) };
    const age = level ? task.nearLimit("priceDays", usual, random.chance(0.8)) - TRANSIT_DAYS : random.int(3, 11);
    const { order, item, ref, numberSentence, facts } = task.addRequestedOrder({
      status: "delivered",
      age,
      shipping: "standard",
      lines,
    });
    const price = roundMoney(Math.floor((product.price * random.int(62, level ? 82 : 92)) / 100) - 0.05);
    task.world.table(products).update(product.id, { price });
    const quoted = random.chance(0.35) ? roundMoney(price - random.int(2, 9)) : price;

    task.decides(() => {
      if (item.final_sale) return task.refuses(product.name, "final sale");
      const last = addDays(order.placed_on, rules.get("priceDays", facts));
      if (last < TODAY) return task.refuses(product.name, last);
      const gap = roundMoney(paidPrice(order, item) - price);
      if (gap <= 0) return task.refuses(product.name, paidPrice(order, item));
      const due = percentOf(gap, rules.get("pricePercent", facts));
      const given = task.givesCredit(order, item.id, due, "price_adjustment");
      if (given === 0) return task.refuses(product.name, rules.get("allowance", facts));
      task.turnsOn("priceDays", (days) => addDays(order.placed_on, days) < TODAY);
      task.turnsOn("pricePercent", (percent) => Math.min(given, percentOf(gap, percent)));
    });

    const [was, now] = [item.price, quoted].map((amount) => `$${amount.toFixed(2)}`);
    task.knows(ASKS_PRICE, `I think I saw the ${product.name} at ${now} on your own site.`);
    const text = random.pick([
      `I bought the ${ref.label} at ${was}, and now your site has it for ${now}. Please refund the difference.`,
      `The ${ref.label} has just dropped from ${was} to ${now} in your shop. I'm keeping it, but can I have the difference back?`,
      `It's annoying to see you selling the ${ref.label} for ${now} so soon after mine cost ${was}. Will you make up the gap?`,
    ]);
    task.say(text, numberSentence);
    return { ref, quoted };
  },
  async solve({ ref, quoted }, steps: RetailSteps) {
    await steps.readPolicySection("Price adjustments");
    const { order, item } = await steps.findOrder(ref);
    if (!steps.agent.followsPolicy)
      return steps.pay(order, item.id, roundMoney(item.price - quoted), "price_adjustment");
    const refuse = (why: string): void =>
      steps.refuse(`I'm sorry, I can't adjust the price of the ${item.name}: ${why}.`);
    if (item.final_sale) return refuse("it was a final sale");
    const facts = steps.caseFor(order, item);
    const last = addDays(order.placed_on, steps.rules.get("priceDays", facts));
    if (last < TODAY) return refuse(`the last day to claim was ${spokenDate(last)}`);
    const paid = paidPrice(order, item);
    const gap = roundMoney(paid - (await steps.product(item.product_id)).price);
    if (gap <= 0) return refuse(`after your discount you paid ${dollars(paid)}, no more than it costs today`);
    const due = percentOf(gap, steps.rules.get("pricePercent", facts));
    if (!(await steps.giveCredit(order, item.id, due, "price_adjustment"))) refuse("your allowance is used up");
  },
});
