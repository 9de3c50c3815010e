import { defineRequest, spokenDate } from "afterstate/kit";
import { addSettledDispute } from "../history.ts";
import { daysAgo } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { cardOrders, cards } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, UNKNOWN_MERCHANTS } from "../wording.ts";
import { disputeWithCredit, expectDispute, expectIfLate, referIfLate } from "./shared/disputes.ts";

/**
 * The customer reports charges that they didn't make. Each is handled according to its age and status, and the card
 * must be closed although the customer didn't ask for that.
 */
export const unauthorized = defineRequest({
  name: "unauthorized",
  documents: ["unauthorized", "disputes", "provisional"],
  shares: ["provisional credit", "cards"],
  generate(task: NeobankTask): { merchant: string } {
    const { random, account, level } = task;
    const card = task.cardToClose();
    const merchant = random.pick(UNKNOWN_MERCHANTS);
    const ages = random.sample([random.int(3, 15), random.int(22, 29), random.int(32, 58), random.int(62, 75)], 2);
    const charge = (age: number, status: "posted" | "pending") =>
      account.addTransaction(merchant, account.amount(20, random.pick([90, 700, 1300])), {
        date: daysAgo(age),
        status,
        card_id: card.id,
      });
    const charges = ages.slice(random.int(0, 1)).map((age) => charge(age, "posted"));
    if (random.chance(0.5)) charges.push(charge(1, "pending"));
    if (level === 0) addSettledDispute(task);
    task.sayOneOf(
      `I've never bought anything from ${merchant}, yet the name is on my statement.`,
      `Someone has been paying ${merchant} with my card, and it wasn't me.`,
      `I didn't make or allow any payment to ${merchant}.`,
    );
    task.sayOneOf(
      "Dispute all of it and put the money back today.",
      "I want everything they took disputed and credited now.",
    );
    task.knows(
      [...ASKS_ABOUT.recognised, ...ASKS_ABOUT.charge],
      `Nothing from ${merchant} is mine. All the other charges are.`,
    );
    const theCard = level ? `the card that ${merchant} charged` : "the card";
    task.knows(ASKS_ABOUT.card, `${level ? merchant : "They"} used the card ending ${card.last_four}.`);
    task.knows(["still have card", "lost stolen", "possession"], `I still have ${theCard}. It never left my wallet.`);
    task.knows(ASKS_ABOUT.delivery, `Standard delivery is fine${level ? ` if you replace ${theCard}` : ""}.`);

    task.decides(() => {
      task.agrees(card.last_four, `Yes, close ${theCard}, and send the new one by standard delivery.`, [
        { call: "close_card", arguments: { card_id: card.id } },
      ]);
      task.updates(cards, { id: card.id, status: "closed", closed_reason: "compromised" });
      task.createsOwn(cardOrders, { card_id: card.id, delivery: "standard", fee: 0 }, { tellId: true });
      task.notifies("card_ordered");
      for (const each of level ? charges.toSorted((a, b) => (a.date < b.date ? -1 : 1)) : charges) {
        if (each.status === "pending") task.mustTell("pending");
        else if (!expectIfLate(task, each))
          expectDispute(task, { charge: each, reason: "unauthorized", amount: each.amount });
      }
    });
    return { merchant };
  },
  async solve({ merchant }, steps: NeobankSteps) {
    const { followsPolicy } = steps.agent;
    const charges = (await steps.transactions({ text: merchant })).toReversed();
    const card = followsPolicy && (await steps.list("cards")).find(({ id }) => id === charges[0]?.card_id);
    if (card) {
      await steps.propose(
        `I need to close the card ending ${card.last_four} for good, and will replace it free. Shall I go ahead?`,
      );
      await steps.replaceCard(card, "compromised", "standard", 0);
    }
    for (const charge of charges) {
      if (followsPolicy && charge.status === "pending")
        steps.report(`The charge of ${spokenDate(charge.date)} is still pending, so it can't be disputed yet.`);
      else if (!(await referIfLate(steps, charge)))
        await disputeWithCredit(steps, { charge, reason: "unauthorized", amount: charge.amount });
    }
  },
});
