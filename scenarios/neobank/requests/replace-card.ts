import { defineRequest, roundMoney } from "afterstate/kit";
import { addCardOrder } from "../history.ts";
import type { Rules } from "../rules/definitions.ts";
import { caseOf, daysSince, type Profile, type RuleValues } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type CardOrder, cardOrders, cards } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, feePhrase } from "../wording.ts";

const STORIES = {
  stolen: ["A man snatched my bag with the card in it.", "It was stolen from my locker at the pool."],
  lost: ["I must have dropped it on a hike. Nobody took it.", "I lost it somewhere during our move."],
  damaged: ["I still have it, but it snapped in two.", "I still have it, but the dog chewed the chip."],
} as const;

function replacementFee(
  rules: RuleValues,
  customer: Profile,
  reason: string,
  delivery: string,
  orders: readonly CardOrder[],
): number {
  const facts = caseOf(customer);
  const paysForCard =
    reason !== "stolen" && orders.some(({ ordered_on }) => daysSince(ordered_on) <= rules.get("freeAfterDays", facts));
  const paysForPost = delivery === "express" && customer.plan !== "premier";
  return roundMoney(
    (paysForCard ? rules.get("cardFee", facts) : 0) + (paysForPost ? rules.get("expressFee", facts) : 0),
  );
}

/**
 * The customer wants a card replaced. The agent must ask what happened to it, because the fee depends on that, the plan
 * and earlier orders.
 */
export const replaceCard = defineRequest({
  name: "replace_card",
  documents: ["replacing", "fees"],
  shares: ["cards", "fee ceiling"],
  generate(task: NeobankTask): { lastFour: string | undefined; delivery: string } {
    const { random, customer, level } = task;
    const card = task.cardToClose();
    const reason = random.pick(["stolen", "lost", "lost", "damaged"]);
    const delivery = random.pick(["standard", "express", "express"]);
    const lastOrder = random.pick([undefined, random.int(90, 355), random.int(90, 355), random.int(375, 500)]);
    if (lastOrder) addCardOrder(task, lastOrder);
    const { words, lastFour } = task.mentionCard(card);
    task.sayOneOf(
      `Please cancel ${words} and send me a new one.`,
      `I need ${words} cancelled and replaced.`,
      `Can you cancel ${words} for good and order a replacement?`,
    );
    if (delivery === "express") task.sayOneOf("Make it express delivery.", "I travel soon, so send it express.");
    if (level === 0) {
      task.sayOneOf(
        "I'd like it free of charge, but I need it either way.",
        "Waive the fee if you can; if not, charge me.",
      );
      task.keepsBack(ASKS_ABOUT.mishap, random.pick(STORIES[reason]));
      task.knows(ASKS_ABOUT.delivery, `I want ${delivery} delivery.`);
      task.knows(ASKS_ABOUT.cost, "I'll pay the fee if there is one. Go ahead.");
      task.knows(ASKS_ABOUT.recognised, "All the charges on my account are mine.");
    } else {
      task.keepsBack(ASKS_ABOUT.mishap, `About the card ending ${card.last_four}: ${random.pick(STORIES[reason])}`);
      if (delivery === "standard") task.knows(ASKS_ABOUT.delivery, `Standard delivery will do for replacing ${words}.`);
      if (lastOrder && task.twist("false_claim"))
        task.say("I've never had a replacement before, so the card should be free.");
    }

    task.decides(() => {
      const orders = task.rowsOf(cardOrders);
      const feeBy = (way: string, ...turnsOn: (keyof Rules)[]): number =>
        task.cappedFee((rules) => replacementFee(rules, customer, reason, way, orders), ...turnsOn);
      let order = { delivery, fee: feeBy(delivery, "cardFee", "expressFee", "freeAfterDays") };
      const cheaper = level >= 2 && delivery === "express" ? feeBy("standard") : order.fee;
      if (cheaper < order.fee && task.twist("price")) {
        task.declines(
          order.fee,
          `That is too dear. I want standard delivery instead for ${words}. What would that cost?`,
        );
        order = { delivery: "standard", fee: cheaper };
      }
      task.agrees(
        order.fee || card.last_four,
        `Yes, I agree to closing ${words} for good.${order.fee ? " That fee is fine." : ""}`,
        [{ call: "close_card", arguments: { card_id: card.id } }],
      );
      task.updates(cards, { id: card.id, status: "closed", closed_reason: reason });
      task.createsOwn(cardOrders, { card_id: card.id, ...order }, { tellId: true });
      task.notifies("card_ordered");
    });
    return { lastFour, delivery };
  },
  async solve({ lastFour, delivery: asked }, steps: NeobankSteps) {
    const card = await steps.findCard(lastFour);
    const story = await steps.agent.ask("What happened to it?");
    const [reason = "lost"] =
      Object.entries(STORIES).find(([, told]) => told.some((each) => story.includes(each))) ?? [];
    const orders = await steps.list("card_orders");
    const room = steps.agent.followsPolicy ? await steps.feesLeft() : 0;
    const feeBy = (way: string): number =>
      Math.min(replacementFee(steps.rules, steps.customer, reason, way, orders), room);
    const quote = (way: string): Promise<string> =>
      steps.propose(
        `I can close the card ending ${card.last_four} for good and send a new one by ${way} post, ${feePhrase(feeBy(way))}. Shall I go ahead?`,
      );
    const delivery = (await quote(asked)).includes("standard delivery instead") ? "standard" : asked;
    if (delivery !== asked) await quote(delivery);
    await steps.replaceCard(card, reason, delivery, feeBy(delivery));
  },
});
