import { disputeWithCredit, drawDisputeHistory, expectDispute } from "../disputing.ts";
import { defineMatter } from "../matter.ts";
import { daysAgo } from "../rules.ts";
import { cardOrders, cards } from "../tables.ts";
import { ASKED } from "../wording.ts";

const STRANGERS = ["Zentrix Digital", "Luxora Gift Cards", "Playvault Online", "Nimbo Trading", "Quikcell Topup"];

/** Each strange charge has its own fate by age and status, and the card must go though the customer didn't ask. */
export const unauthorized = defineMatter({
  name: "unauthorized",
  draw(draft) {
    const { random, account } = draft;
    const merchant = random.pick(STRANGERS);
    const ages = random.sample([random.int(3, 15), random.int(22, 29), random.int(32, 58), random.int(62, 75)], 2);
    const charge = (age: number, status: "posted" | "pending") =>
      account.addTransaction(merchant, account.amount(20, random.pick([90, 700, 1300])), {
        date: daysAgo(age),
        status,
      });
    const charges = ages.slice(random.int(0, 1)).map((age) => charge(age, "posted"));
    if (random.chance(0.5)) charges.push(charge(1, "pending"));
    drawDisputeHistory(draft);
    draft.say(
      `I've never bought anything from ${merchant}, yet the name is on my statement.`,
      `Someone has been paying ${merchant} with my card, and it wasn't me.`,
      `I didn't make or allow any payment to ${merchant}.`,
    );
    draft.say(
      "Dispute all of it and put the money back today.",
      "I want everything they took disputed and credited now.",
    );
    draft.knows([...ASKED.recognised, ...ASKED.charge], `Nothing from ${merchant} is mine. All the other charges are.`);
    draft.knows(ASKED.card, `They used the card ending ${account.card.last_four}.`);
    draft.knows(["still have card", "lost stolen", "possession"], "I still have the card. It never left my wallet.");
    draft.knows(ASKED.delivery, "Standard delivery is fine.");

    draft.updates(cards, account.card.id, { status: "closed", closed_reason: "compromised" });
    draft.creates(cardOrders, { card_id: account.card.id, delivery: "standard", fee: 0 });
    draft.notifies("card_ordered");
    for (const each of charges) expectDispute(draft, each, "unauthorized");
    return { merchant };
  },
  async settle({ merchant }, desk) {
    const charges = await desk.transactions({ text: merchant });
    const cardId = charges[0]?.card_id;
    if (cardId && desk.agent.followsPolicy) await desk.replaceCard(cardId, "compromised", "standard", 0);
    await disputeWithCredit(desk, charges, "unauthorized");
  },
});
