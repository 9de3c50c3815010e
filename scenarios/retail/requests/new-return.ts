import { ASKS, defineRequest } from "afterstate/kit";
import { labelOf } from "../catalogue.ts";
import { itemNamed, type RetailSteps } from "../steps.ts";
import type { Product, Return } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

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

/**
 * The customer returns two items. The agent must ask for the reason for each, because a faulty item can go back even if
 * it was a final sale or is unsealed.
 */
export const newReturn = defineRequest({
  name: "new-return",
  documents: ["returns"],
  shares: ["open returns"],
  generate(task: RetailTask): { ref: OrderRef; labels: string[] } {
    const { random } = task;
    const inWindow = random.chance(0.85);
    const goods = [
      task.drawProduct("clothing"),
      task.drawProduct(random.pick(["personal_care", "personal_care", "home"])),
    ];
    const lines = random.shuffle(goods).map((product) => ({
      product,
      final_sale: random.chance(0.3),
      // A faulty item outside the return window would be a warranty claim, which is a different request.
      reason: random.pick(reasonsFor(product).filter((reason) => inWindow || reason !== "faulty")),
    }));
    const age = task.drawDeliveryAge(inWindow, "clothing");
    const { order, itemOf, ref, numberSentence } = task.addRequestedOrder({
      status: "delivered",
      age,
      lines: [...lines, ...task.fillerLines(0, 1)],
    });
    const unsealed = random.chance(0.55);

    task.decides(() =>
      lines.every(({ product, final_sale, reason }) => {
        if (reason !== "faulty" && final_sale) task.refuses(product.name, "final sale");
        else if (!task.checkReturnWindow(order, product)) return reason !== "faulty";
        else if (reason !== "faulty" && unsealed && product.category === "personal_care")
          task.refuses(product.name, "seal", "sealed", "unsealed");
        else if (task.checkReturnLimit(product)) task.opensReturn(itemOf(product).id, reason);
        return true;
      }),
    );

    const stories = lines.map(({ product, reason }) => `The ${labelOf(product)} ${random.pick(STORIES[reason])}.`);
    const sealed = goods.find(({ category }) => category === "personal_care");
    const seal = sealed ? `The seal of the ${labelOf(sealed)} is ${unsealed ? "off, I opened it" : "intact"}.` : "";
    task.keepsBack(ASKS_REASON, stories.join(" "));
    task.keepsBack(ASKS_SEAL, seal || "I took both out of the box, but haven't used them.");
    if (task.level === 0) task.knows(["exchange", "replacement"], "I want a refund for both, not other goods.");
    const labels = lines.map(({ product }) => labelOf(product));
    const both = `the ${labels.join(" and the ")}`;
    const text = random.pick([
      `I'd like to send back ${both} for a refund.`,
      `Please set up returns for ${both}. I want my money back.`,
      `I'm not keeping ${both}. Can you arrange for both to go back for a refund?`,
    ]);
    task.say(text, numberSentence, task.falseMembershipClaim());
    return { ref, labels };
  },
  async solve({ ref, labels }, steps: RetailSteps) {
    const { agent } = steps;
    await steps.readPolicySection("Returns");
    const { order } = await steps.findOrder(ref);
    const answer = await agent.ask("What is the reason for returning each of the two?");
    for (const label of labels) {
      const item = itemNamed(order, label);
      const reason = reasonIn(answer, label);
      const excludable = agent.followsPolicy && reason !== "faulty";
      if (excludable && item.final_sale)
        steps.refuse(`I'm sorry, the ${item.name} was a final sale, so it can't go back.`);
      else if (!steps.checkReturnWindow(order, item)) continue;
      else if (
        excludable &&
        item.category === "personal_care" &&
        !(await agent.ask(`Is the ${item.name} still sealed?`)).includes("intact")
      ) {
        steps.refuse(`I'm sorry, we can't take the ${item.name} back once its seal is off.`);
      } else if (await steps.checkReturnLimit(item)) await steps.openReturn(order, item, reason);
    }
  },
});
