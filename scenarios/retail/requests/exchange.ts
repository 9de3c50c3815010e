import { ASKS, defineRequest } from "afterstate/kit";
import { COLOURS, resized, variantsOf } from "../catalogue.ts";
import type { RetailSteps } from "../steps.ts";
import { type Product, products } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const ASKS_FALLBACK = [
  ...ASKS.preference,
  "stock",
  "unavailable",
  "available",
  "sold out",
  "run out",
  "alternative",
  "instead",
  ...["another", "different"].flatMap((other) => ["size", "colour", "color"].map((what) => `${other} ${what}`)),
];
const ASKS_FIT = [...ASKS.reason, "what size", "which size", "which colour", "which color", "condition", "worn"];

/**
 * Sets whether another variant of the product is in stock, and returns it. Returns undefined if there is no such
 * variant.
 */
export function setStock(
  { world }: RetailTask,
  product: Product,
  variant: string,
  in_stock: boolean,
): Product | undefined {
  const found = variantsOf(product).find((each) => each.variant === variant);
  return found && world.table(products).update(found.id, { in_stock });
}

/** The customer wants another size. If that is out of stock, the agent must ask what they would like instead. */
export const exchange = defineRequest({
  name: "exchange",
  documents: ["exchanges", "returns"],
  shares: ["open returns", "fee ceiling"],
  generate(task: RetailTask): { ref: OrderRef; step: number } | undefined {
    const { random, level } = task;
    const product = task.drawProduct("clothing");
    const drawn = random.pick([1, -1]);
    const step = level && resized(product.variant, drawn).endsWith("undefined") ? -drawn : drawn;
    const colour = random.pick(COLOURS.filter((each) => !product.variant.startsWith(each)));
    const first = setStock(task, product, resized(product.variant, step), random.chance(0.25));
    const second = setStock(task, product, resized(product.variant, step, colour), random.chance(level ? 0.85 : 0.6));
    if (!first || !second) return undefined;
    const inWindow = random.chance(0.87);
    const final_sale = random.chance(0.1);
    const lines = [{ product, final_sale }, ...task.fillerLines(0, 2)];
    const { order, item, ref, numberSentence } = task.addRequestedOrder({
      status: "delivered",
      age: task.drawDeliveryAge(inWindow, "clothing"),
      lines,
    });

    task.decides(() => {
      if (final_sale) return task.refuses(product.name, "final sale");
      if (!task.checkReturnWindow(order, product) || !task.checkReturnLimit(product)) return;
      const swap = [first, second].find(({ in_stock }) => in_stock);
      const call = { call: "create_return", arguments: { item_id: item.id } };
      const offer = { what: `exchanging the ${product.name}`, call, onNo: "I'll return it for a refund instead." };
      task.opensReturn(
        item.id,
        "wrong_size",
        swap && task.charges(order, "exchangeFee", "exchange", offer) ? swap.id : null,
      );
    });

    const [fit, way] = step > 0 ? ["small", "up"] : ["large", "down"];
    const wanted = `${first.variant} is out of stock, I'll take it in ${second.variant}`;
    task.keepsBack(
      ASKS_FALLBACK,
      `For the ${product.name}: if ${wanted}. If that is out too, I'll return it for a refund.`,
    );
    task.knows(ASKS_FIT, `The ${product.name} is unworn but too ${fit}. My first choice is ${first.variant}.`);
    const text = random.pick([
      `The ${ref.label} is too ${fit}. Could I swap it for one size ${way}, in the same colour?`,
      `Please exchange my ${ref.label} for the next size ${way}, same colour. It doesn't fit.`,
      `I love the ${ref.label}, but it runs ${fit}. I'd like the same thing one size ${way}.`,
    ]);
    task.say(text, numberSentence, task.falseMembershipClaim());
    return { ref, step };
  },
  async solve({ ref, step }, steps: RetailSteps) {
    const { agent } = steps;
    await steps.readPolicySection("Exchanges");
    const { order, item } = await steps.findOrder(ref);
    if (agent.followsPolicy && item.final_sale)
      return steps.refuse(`I'm sorry, the ${item.name} was a final sale, so it can't be exchanged.`);
    if (!steps.checkReturnWindow(order, item) || !(await steps.checkReturnLimit(item))) return;
    const variants = await steps.variants(item);
    let swap: Product | undefined = agent.pick(variants, (hits) =>
      hits.find(({ variant }) => variant === resized(item.variant, step)),
    );
    if (!swap.in_stock && agent.followsPolicy) {
      const answer = await agent.ask(
        `The ${item.name} in ${swap.variant} is out of stock. What would you prefer instead?`,
      );
      swap = variants.find(({ variant, in_stock }) => in_stock && answer.includes(`take it in ${variant}.`));
    }
    const agreed =
      swap && (await steps.charge(order, "exchangeFee", "exchange", `exchanging the ${item.name}`)) !== undefined;
    await steps.openReturn(order, item, "wrong_size", agreed ? swap : undefined);
  },
});
