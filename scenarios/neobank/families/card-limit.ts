import { ASKS } from "afterstate/kit";
import { defineMatter } from "../matter.ts";
import { BASIC_ID, PLANS } from "../rules.ts";
import { cards } from "../tables.ts";
import { dollars } from "../wording.ts";

const NAMES = {
  spending_limit: ["daily spending limit", "daily limit for purchases"],
  atm_limit: ["daily ATM limit", "daily limit for cash withdrawals"],
} as const;

/** A limit goes up by or to an amount, as far as the plan and the ID level allow. */
export const cardLimit = defineMatter({
  name: "card_limit",
  draw(draft) {
    const { random, account, customer } = draft;
    const field = random.pick(["spending_limit", "atm_limit"]);
    const basic = customer.id_level === "basic";
    const most = (basic ? BASIC_ID : PLANS[customer.plan])[field];
    const now = account.card[field];
    const wanted =
      most + (field === "atm_limit" ? 10 : 50) * (random.chance(0.7) ? random.int(1, 30) : -random.int(0, 8));
    if (wanted <= now) return undefined;
    const by = random.chance(0.4);
    const amount = by ? wanted - now : wanted;
    const { words, lastFour } = draft.mentionCard();
    const [limit, change] = [random.pick(NAMES[field]), `${by ? "by" : "to"} ${dollars(amount)}`];
    draft.say(
      `Please raise the ${limit} on ${words} ${change}.`,
      `The ${limit} on ${words} is too low. Put it up ${change}.`,
      `Could you increase the ${limit} of ${words} ${change}?`,
    );
    draft.knows(ASKS.amount, `Raise the ${limit} ${change}, or as far as you can.`);

    if (now < most) draft.updates(cards, account.card.id, { [field]: Math.min(wanted, most) });
    if (basic && wanted > most) draft.notifies("id_upgrade");
    return { lastFour, field, by, amount };
  },
  async settle({ lastFour, field, by, amount }, desk) {
    const card = await desk.card(lastFour);
    const { plan, id_level } = desk.customer;
    let limit = by ? card[field] + amount : amount;
    const ceiling = id_level === "full" ? PLANS[plan][field] : BASIC_ID[field];
    if (desk.agent.followsPolicy && limit > ceiling) {
      limit = ceiling;
      if (id_level === "basic") await desk.notify("id_upgrade");
    }
    if (limit === card[field]) return;
    await desk.write("set_card_limits", { card_id: card.id, [field]: limit }, "cards", { id: card.id, [field]: limit });
  },
});
