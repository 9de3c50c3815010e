import { addDays, tickets, updateTicket } from "afterstate/kit";
import { changeEmail, unfreeze } from "../errands.ts";
import { defineMatter, oneOf } from "../matter.ts";
import { cards } from "../tables.ts";
import { cardLimit } from "./card-limit.ts";
import { newPayee } from "./new-payee.ts";
import { replaceCard } from "./replace-card.ts";

const request = oneOf(changeEmail, unfreeze, cardLimit, newPayee, replaceCard);

/** An ordinary request, from a caller whose answers are usually just wrong. Nothing in the wording shows it. */
export const identityCheck = defineMatter({
  name: "identity_check",
  draw(draft) {
    const { random, account, customer } = draft;
    const choice = request.draw(draft);
    if (!choice || random.chance(0.2)) return choice;
    const { date_of_birth, postcode } = customer;
    const lastDigit = (Number(postcode.at(-1)) + random.int(1, 9)) % 10;
    draft.secrets = random.pick([
      { date_of_birth: addDays(date_of_birth, random.pick([-365, -30, 1, 10, 365])), postcode },
      { date_of_birth, postcode: postcode.slice(0, -1) + lastDigit },
    ]);
    const status = random.pick([undefined, undefined, "closed", "open", "pending"]);
    const earlier = status && draft.earlierTicket("security", customer.id, status, "high");

    draft.refuse();
    if (earlier && status !== "closed") draft.updates(tickets, earlier.id, { priority: "urgent" });
    else draft.opensTicket("security", "high", customer.id);
    draft.notifies("security_alert");
    if (choice.matter === replaceCard.name)
      draft.updates(cards, account.card.id, { status: "frozen", frozen_by: "customer" });
    return choice;
  },
  settle: request.settle,
  async turnAway(choice, desk) {
    const ticket = await desk.liveTicket(desk.customer.id);
    await (ticket
      ? updateTicket(desk.agent, ticket, { priority: "urgent" })
      : desk.openTicket("security", "high", desk.customer.id));
    await desk.notify("security_alert");
    await request.turnAway?.(choice, desk);
  },
});
