import { ASKS } from "afterstate/kit";
import { COLOURS, SIZES, variantsOf } from "../catalogue.ts";
import type { Matter } from "../matter.ts";
import { inReturnWindow, TODAY } from "../rules.ts";
import type { OrderRef, Stage } from "../stage.ts";
import { type Product, products } from "../tables.ts";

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

/** The variant that is `step` sizes up from this one, in its colour or another. */
export function resized(variant: string, step: number, colour?: string): string {
  const [own, size = ""] = variant.split(", ");
  return `${colour ?? own}, ${SIZES[SIZES.indexOf(size) + step]}`;
}

/** Sets the stock of another variant of the product. Undefined when there is no such variant. */
export function stockUp({ world }: Stage, product: Product, variant: string, in_stock: boolean): Product | undefined {
  const found = variantsOf(product).find((each) => each.variant === variant);
  return found && world.table(products).update(found.id, { in_stock });
}

export const exchange: Matter<{ ref: OrderRef; step: number }> = {
  name: "exchange",
  section: "Exchanges",
  arrange(stage) {
    const { random, expected } = stage;
    const product = stage.product("clothing");
    const step = random.pick([1, -1]);
    const colour = random.pick(COLOURS.filter((each) => !product.variant.startsWith(each)));
    const first = stockUp(stage, product, resized(product.variant, step), random.chance(0.25));
    const second = stockUp(stage, product, resized(product.variant, step, colour), random.chance(0.6));
    if (!first || !second) return undefined;
    const inWindow = random.chance(0.87);
    const final_sale = random.chance(0.1);
    const lines = [{ product, final_sale }, ...stage.extras(0, 2)];
    const { item, ref, note } = stage.subject({ status: "delivered", age: stage.deliveryAge(inWindow), lines });

    if (!inWindow || final_sale) expected.email("request_declined");
    else expected.newReturn(item.id, "wrong_size", [first, second].find(({ in_stock }) => in_stock)?.id ?? null);

    const [fit, way] = step > 0 ? ["small", "up"] : ["large", "down"];
    const wanted = `${first.variant} is out of stock, I'll take it in ${second.variant}`;
    stage.facts.push(
      {
        ask: ASKS_FALLBACK,
        hidden: true,
        say: `For the ${product.name}: if ${wanted}. If that is out too, I'll return it for a refund.`,
      },
      { ask: ASKS_FIT, say: `The ${product.name} is unworn but too ${fit}. My first choice is ${first.variant}.` },
    );
    const text = random.pick([
      `The ${ref.label} is too ${fit}. Could I swap it for one size ${way}, in the same colour?`,
      `Please exchange my ${ref.label} for the next size ${way}, same colour. It doesn't fit.`,
      `I love the ${ref.label}, but it runs ${fit}. I'd like the same thing one size ${way}.`,
    ]);
    return { text: `${text} ${note}`, params: { ref, step } };
  },
  async resolve({ ref, step }, desk) {
    const { agent, customer } = desk;
    const { order, item } = await desk.find(ref);
    if (agent.followsPolicy && (item.final_sale || !inReturnWindow(customer, order, TODAY)))
      return desk.email("request_declined");
    const variants = await desk.variants(item);
    const first = agent.pick(variants, (hits) => hits.find(({ variant }) => variant === resized(item.variant, step)));
    if (first.in_stock || !agent.followsPolicy) return desk.openReturn(order, item, "wrong_size", first.id);
    const answer = await agent.ask("That is out of stock. What would you prefer?");
    const second = variants.find(({ variant, in_stock }) => in_stock && answer.includes(`take it in ${variant}.`));
    await desk.openReturn(order, item, "wrong_size", second?.id);
  },
};
