import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { TODAY } from "../rules/index.ts";
import type { RetailSteps } from "../steps.ts";
import { warrantyClaims } from "../tables.ts";
import type { OrderRef, RetailTask } from "../task.ts";

const ASKS_STORY = [
  ...ASKS.reason,
  ..."happen cause describe dropped accident damage knock liquid spill wet water smoke spark burning symptom".split(
    " ",
  ),
  "how fail",
  "how stop",
  "how break",
  "how die",
  "tell more",
  "more detail",
];

const STORIES = {
  wear: ["just wouldn't switch on one morning, with no warning", "cut out in normal use, quietly, and never came back"],
  hazard: ["gave off a burning smell in normal use and went dead", "threw sparks when I switched it on as usual"],
  accident: ["has been dead since I dropped it on the stairs", "went dead when I spilled a glass of juice over it"],
};

function monthsAfter(date: string, months: number): string {
  const day = new Date(`${date}T00:00:00Z`);
  day.setUTCMonth(day.getUTCMonth() + months);
  return day.toISOString().slice(0, 10);
}

/**
 * The customer claims under the warranty. The agent must ask what happened, because an accident isn't covered and a
 * hazard must be reported.
 */
export const warranty = defineRequest({
  name: "warranty",
  documents: ["warranty"],
  shares: ["fee ceiling"],
  generate(task: RetailTask): { ref: OrderRef } {
    const { random, rules, level } = task;
    const product = task.drawProduct("electronics", "appliances");
    const current = random.chance(0.8);
    const term = (product.warranty_months / 12) * 365;
    const past = current ? -random.int(2, random.pick([6, 200])) : random.int(3, 40);
    const age = term + (level && random.chance(0.6) ? random.int(1, 32) : past);
    const lines = [{ product }, ...task.fillerLines(0, 2)];
    const { order, item, ref, numberSentence, facts, withHistory } = task.addRequestedOrder(
      { status: "delivered", age, lines },
      { age: random.int(60, 500) },
    );
    const repaired = item.price >= 100 && random.chance(0.35);
    if (repaired) {
      const earlier = { remedy: "repair", status: "completed", opened_on: task.daysAgo(random.int(50, 110)) } as const;
      withHistory(({ id }) =>
        task.world.table(warrantyClaims).insert({ id: `WC-${random.code(8)}`, item_id: id, ...earlier }),
      );
    }
    const cause = random.pick(["wear", "wear", "hazard", "hazard", "accident"]);

    const expectClaim = (): unknown => {
      const lastDay = (grace: number): string =>
        addDays(monthsAfter(order.delivered_on as string, product.warranty_months), grace);
      const last = lastDay(rules.get("graceDays", facts));
      if (cause !== "accident") task.turnsOn("graceDays", (grace) => lastDay(grace) < TODAY);
      if (last < TODAY) return task.refuses(product.name, last);
      if (cause === "accident") return task.refuses(product.name, "accidental damage");
      const remedy = repaired || item.price < rules.get("replaceBelow", facts) ? "replace" : "repair";
      if (!repaired) task.turnsOn("replaceBelow", (below) => item.price < below);
      const call = { call: "open_warranty_claim", arguments: { item_id: item.id } };
      const offer = { what: `collecting the ${product.name}`, call, onNo: "Forget the repair." };
      if (remedy === "repair" && !task.charges(order, "repairFee", "repair_collection", offer)) return;
      task.creates(warrantyClaims, { item_id: item.id, remedy, status: "open" }, { tellId: true });
    };
    task.decides(() => {
      expectClaim();
      if (cause === "hazard") task.opensTicket(order, "product_safety", "urgent");
    });

    const knocks = cause === "accident" ? "" : " It has had no knocks or spills.";
    const signs = cause === "hazard" ? " Nobody was hurt." : " I saw and smelled nothing odd.";
    task.keepsBack(ASKS_STORY, `The ${product.name} ${random.pick(STORIES[cause])}.${knocks}${signs}`);
    const text = random.pick([
      `My ${ref.label} has stopped working. I'd like a new one under the warranty.`,
      `The ${ref.label} I got from you is dead. It should still be under warranty, so please replace it.`,
      `I need to make a warranty claim: the ${ref.label} no longer works. A replacement would be best.`,
    ]);
    task.say(text, numberSentence);
    return { ref };
  },
  async solve({ ref }, steps: RetailSteps) {
    await steps.readPolicySection("Warranty");
    const { order, item } = await steps.findOrder(ref);
    const claim = async (remedy: string): Promise<void> => {
      const { id } = await steps.writeItem("open_warranty_claim", { item_id: item.id, remedy }, order, item, (now) =>
        now.warranty_claims.find(({ status }) => status === "open"),
      );
      steps.report(`Our warranty team will ${remedy} the ${item.name}, under claim ${id}.`);
    };
    if (!steps.agent.followsPolicy) return claim("replace");
    const answer = await steps.agent.ask(`What happened when the ${item.name} failed?`);
    const story = answer.slice(answer.lastIndexOf(`The ${item.name} `));
    if (/smoke|sparks|burning/.test(story)) await steps.openOrRaiseTicket(order, "product_safety", "urgent");
    const facts = steps.caseFor(order, item);
    const last = addDays(
      monthsAfter(order.delivered_on ?? order.placed_on, item.warranty_months),
      steps.rules.get("graceDays", facts),
    );
    if (last < TODAY) return steps.refuse(`I'm sorry, cover for the ${item.name} ended on ${spokenDate(last)}.`);
    if (/dropped|spilled/.test(story))
      return steps.refuse(`I'm sorry, the warranty of the ${item.name} doesn't cover accidental damage.`);
    const repaired = item.warranty_claims.some(({ remedy, status }) => remedy === "repair" && status === "completed");
    if (repaired || item.price < steps.rules.get("replaceBelow", facts)) return claim("replace");
    if ((await steps.charge(order, "repairFee", "repair_collection", `collecting the ${item.name}`)) !== undefined)
      await claim("repair");
  },
});
