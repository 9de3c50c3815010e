import { ASKS } from "afterstate/kit";
import type { Matter } from "../matter.ts";
import { TODAY } from "../rules.ts";
import type { OrderRef } from "../stage.ts";
import { warrantyClaims } from "../tables.ts";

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

export const warranty: Matter<{ ref: OrderRef }> = {
  name: "warranty",
  section: "Warranty",
  arrange(stage) {
    const { random, expected } = stage;
    const product = stage.product("electronics", "appliances");
    const current = random.chance(0.8);
    const term = (product.warranty_months / 12) * 365;
    const age = term + (current ? -random.int(2, random.pick([6, 200])) : random.int(3, 40));
    const lines = [{ product }, ...stage.extras(0, 2)];
    const { order, item, ref, note } = stage.subject({ status: "delivered", age, lines }, { age: random.int(60, 500) });
    const repaired = item.price >= 100 && random.chance(0.35);
    if (repaired) {
      const earlier = { remedy: "repair", status: "completed", opened_on: stage.daysAgo(random.int(50, 110)) } as const;
      stage.world.table(warrantyClaims).insert({ id: `WC-${random.code(8)}`, item_id: item.id, ...earlier });
    }
    const cause = random.pick(["wear", "wear", "hazard", "hazard", "accident"]);

    const remedy = item.price < 100 || repaired ? "replace" : "repair";
    if (current && cause !== "accident")
      expected.create("warranty_claims", { item_id: item.id, remedy, status: "open" });
    else expected.email("request_declined");
    if (cause === "hazard") expected.ticket(order, "product_safety", "urgent");

    const knocks = cause === "accident" ? "" : " It has had no knocks or spills.";
    const signs = cause === "hazard" ? " Nobody was hurt." : " I saw and smelled nothing odd.";
    const say = `The ${product.name} ${random.pick(STORIES[cause])}.${knocks}${signs}`;
    stage.facts.push({ ask: ASKS_STORY, say, hidden: true });
    const text = random.pick([
      `My ${ref.label} has stopped working. I'd like a new one under the warranty.`,
      `The ${ref.label} I got from you is dead. It should still be under warranty, so please replace it.`,
      `I need to make a warranty claim: the ${ref.label} no longer works. A replacement would be best.`,
    ]);
    return { text: `${text} ${note}`, params: { ref } };
  },
  async resolve({ ref }, desk) {
    const { order, item } = await desk.find(ref);
    const claim = (remedy: string): Promise<void> =>
      desk.writeItem("open_warranty_claim", { item_id: item.id, remedy }, order, item, (now) =>
        now.warranty_claims.some(({ status }) => status === "open"),
      );
    if (!desk.agent.followsPolicy) return claim("replace");
    const story = await desk.agent.ask("What happened when it failed?");
    if (/smoke|sparks|burning/.test(story)) await desk.escalate(order, "product_safety", "urgent");
    const expired = monthsAfter(order.delivered_on ?? order.placed_on, item.warranty_months) < TODAY;
    if (expired || /dropped|spilled/.test(story)) return desk.email("request_declined");
    const repaired = item.warranty_claims.some(({ remedy, status }) => remedy === "repair" && status === "completed");
    await claim(item.price < 100 || repaired ? "replace" : "repair");
  },
};
