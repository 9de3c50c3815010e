import { defineMatter } from "../matter.ts";
import { ageOf, daysAgo, REPLACEMENT } from "../rules.ts";
import { cardOrders, cards } from "../tables.ts";
import { ASKED } from "../wording.ts";

const STORIES = {
  stolen: ["A man snatched my bag with the card in it.", "It was stolen from my locker at the pool."],
  lost: ["I must have dropped it on a hike. Nobody took it.", "I lost it somewhere during our move."],
  damaged: ["I still have it, but it snapped in two.", "I still have it, but the dog chewed the chip."],
} as const;

/** Only the customer knows what happened to the card, and the fee depends on that, the plan and earlier orders. */
export const replaceCard = defineMatter({
  name: "replace_card",
  draw(draft) {
    const { random, account, customer } = draft;
    const reason = random.pick(["stolen", "lost", "lost", "damaged"]);
    const delivery = random.pick(["standard", "express", "express"]);
    const lastOrder = random.pick([undefined, random.int(90, 355), random.int(90, 355), random.int(375, 500)]);
    if (lastOrder) {
      const old = account.addCard({ status: "closed", closed_reason: random.pick(["lost", "stolen", "damaged"]) });
      const order = { customer_id: customer.id, card_id: old.id, fee: 0, ordered_on: daysAgo(lastOrder) };
      account.add(cardOrders, { ...order, delivery: "standard" });
    }
    const { words, lastFour } = draft.mentionCard();
    draft.say(
      `Please cancel ${words} and send me a new one.`,
      `I need ${words} cancelled and replaced.`,
      `Can you cancel ${words} for good and order a replacement?`,
    );
    if (delivery === "express") draft.say("Make it express delivery.", "I travel soon, so send it express.");
    draft.say("I'd like it free of charge, but I need it either way.", "Waive the fee if you can; if not, charge me.");
    draft.keepsBack(ASKED.mishap, random.pick(STORIES[reason]));
    draft.knows(ASKED.delivery, `I want ${delivery} delivery.`);
    draft.knows(ASKED.cost, "I'll pay the fee if there is one. Go ahead.");
    draft.knows(ASKED.recognised, "All the charges on my account are mine.");

    const paysForCard = reason !== "stolen" && lastOrder !== undefined && lastOrder <= REPLACEMENT.freeAfterDays;
    const paysForPost = delivery === "express" && customer.plan !== "premier";
    const fee = (paysForCard ? REPLACEMENT.card : 0) + (paysForPost ? REPLACEMENT.express : 0);
    draft.updates(cards, account.card.id, { status: "closed", closed_reason: reason });
    draft.creates(cardOrders, { card_id: account.card.id, delivery, fee });
    draft.notifies("card_ordered");
    return { lastFour, delivery };
  },
  async settle({ lastFour, delivery }, desk) {
    const card = await desk.card(lastFour);
    const story = await desk.agent.ask("What happened to it?");
    const gone = /snatched|stolen/.test(story) ? "stolen" : "lost";
    const reason = /still have it/.test(story) ? "damaged" : gone;
    let fee = 0;
    if (desk.agent.followsPolicy) {
      const [latest] = await desk.list("card_orders");
      if (reason !== "stolen" && latest && ageOf(latest.ordered_on) <= REPLACEMENT.freeAfterDays)
        fee += REPLACEMENT.card;
      if (delivery === "express" && desk.customer.plan !== "premier") fee += REPLACEMENT.express;
    }
    await desk.replaceCard(card.id, reason, delivery, fee);
  },
  async turnAway({ lastFour }, desk) {
    const { id } = await desk.card(lastFour);
    await desk.write("freeze_card", { card_id: id }, "cards", { id, status: "frozen" });
  },
});
