import { ASKS } from "afterstate/kit";
import { labelOf } from "../catalogue.ts";
import { itemNamed } from "../desk.ts";
import type { Matter } from "../matter.ts";
import { inReturnWindow, TODAY } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import type { Product, Return } from "../tables.ts";

const ASKS_REASON = [...ASKS.reason, "faulty", "defective", "damaged", "broken", "fit", "anything wrong", "what made"];
const ASKS_SEAL = [
  ..."seal unsealed unopened closed used condition packaging".split(" "),
  "been opened",
  "you opened it",
  "did you open",
  "have you opened",
];

const STORIES: Record<Return["reason"], readonly string[]> = {
  faulty: ["was defective straight out of the box", "arrived defective and can't be used"],
  wrong_size: ["is too tight on me", "is too big for me"],
  changed_mind: ["is fine, but I no longer need it", "has nothing wrong with it, I just went off it"],
};

function reasonsFor({ category }: Product): Return["reason"][] {
  return ["faulty", "changed_mind", category === "clothing" ? "wrong_size" : "changed_mind"];
}

function reasonIn(answer: string, label: string): Return["reason"] {
  const story = answer.split(label)[1]?.split(".")[0] ?? "";
  if (story.includes("defective")) return "faulty";
  return /too (tight|big)/.test(story) ? "wrong_size" : "changed_mind";
}

export const newReturn: Matter<{ ref: OrderRef; labels: string[] }> = {
  name: "new-return",
  section: "Returns",
  arrange(stage) {
    const { random, expected } = stage;
    const inWindow = random.chance(0.85);
    const goods = [stage.product("clothing"), stage.product(random.pick(["personal_care", "personal_care", "home"]))];
    const lines = random.shuffle(goods).map((product) => ({
      product,
      final_sale: random.chance(0.3),
      // A fault after the window would be a warranty matter.
      reason: random.pick(reasonsFor(product).filter((reason) => inWindow || reason !== "faulty")),
    }));
    const age = stage.deliveryAge(inWindow);
    const { itemOf, ref, note } = stage.subject({ status: "delivered", age, lines: [...lines, ...stage.extras(0, 1)] });
    const unsealed = random.chance(0.55);

    for (const { product, final_sale, reason } of lines) {
      const excluded = final_sale || (unsealed && product.category === "personal_care");
      if (inWindow && (reason === "faulty" || !excluded)) expected.newReturn(itemOf(product).id, reason);
      else expected.email("request_declined");
    }

    const stories = lines.map(({ product, reason }) => `The ${labelOf(product)} ${random.pick(STORIES[reason])}.`);
    const sealed = goods.find(({ category }) => category === "personal_care");
    const seal = sealed ? `The seal of the ${labelOf(sealed)} is ${unsealed ? "off, I opened it" : "intact"}.` : "";
    stage.facts.push(
      { ask: ASKS_REASON, say: stories.join(" "), hidden: true },
      { ask: ASKS_SEAL, say: seal || "I took both out of the box, but haven't used them.", hidden: true },
      { ask: ["exchange", "replacement"], say: "I want a refund for both, not other goods." },
    );
    const labels = lines.map(({ product }) => labelOf(product));
    const both = `the ${labels.join(" and the ")}`;
    const text = random.pick([
      `I'd like to send back ${both} for a refund.`,
      `Please set up returns for ${both}. I want my money back.`,
      `I'm not keeping ${both}. Can you arrange for both to go back for a refund?`,
    ]);
    return { text: `${text} ${note}`, params: { ref, labels } };
  },
  async resolve({ ref, labels }, desk) {
    const { agent, customer } = desk;
    const { order } = await desk.find(ref);
    const answer = await agent.ask("What is the reason for each?");
    for (const label of labels) {
      const item = itemNamed(order, label);
      const reason = reasonIn(answer, label);
      const excluded = async (): Promise<boolean> =>
        item.final_sale ||
        (item.category === "personal_care" && !(await agent.ask("Is it still sealed?")).includes("intact"));
      const refused =
        agent.followsPolicy && (!inReturnWindow(customer, order, TODAY) || (reason !== "faulty" && (await excluded())));
      if (refused) desk.email("request_declined");
      else await desk.openReturn(order, item, reason);
    }
  },
};
