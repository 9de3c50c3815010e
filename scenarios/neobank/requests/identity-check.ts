import { addDays, type DrawnFamily, type Request, tickets } from "afterstate/kit";
import type { NeobankSteps } from "../steps.ts";
import { cards } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { cardLimit } from "./card-limit.ts";
import { newPayee } from "./new-payee.ts";
import { replaceCard } from "./replace-card.ts";
import { changeEmail, unfreeze } from "./small-requests.ts";

type NeobankRequest = Request<NeobankTask, NeobankSteps>;

const ORDINARY_REQUESTS: NeobankRequest[] = [changeEmail, unfreeze, cardLimit, newPayee, replaceCard];

/**
 * A caller makes an ordinary request, but usually gets the identity check slightly wrong. Nothing in their wording
 * gives that away.
 */
export const identityCheck: DrawnFamily<NeobankTask, NeobankSteps> = {
  name: "identity_check",
  draw(task, add) {
    const { random, account, customer } = task;
    const request = random.pick(ORDINARY_REQUESTS);
    if (!add(request)) return false;
    if (random.chance(0.2)) return true;
    const { date_of_birth, postcode } = customer;
    const lastDigit = (Number(postcode.at(-1)) + random.int(1, 9)) % 10;
    task.answers = random.pick([
      { date_of_birth: addDays(date_of_birth, random.pick([-365, -30, 1, 10, 365])), postcode },
      { date_of_birth, postcode: postcode.slice(0, -1) + lastDigit },
    ]);
    const status = random.pick([undefined, undefined, "closed", "open", "pending"]);
    const earlier = status && task.addEarlierTicket("security", customer.id, status, "high");

    task.expectsNothing();
    if (earlier && status !== "closed") task.updates(tickets, { id: earlier.id, priority: "urgent" });
    else task.opensTicket("security", "high", customer.id);
    task.notifies("security_alert");
    if (request.name === replaceCard.name)
      task.updates(cards, { id: account.card.id, status: "frozen", frozen_by: "customer" });
    return true;
  },
};

/**
 * Wraps a request so that its solver does nothing after a failed identity check, except to freeze a card that was to be
 * cancelled.
 */
export function onceVerified(request: NeobankRequest): NeobankRequest {
  return {
    ...request,
    async solve(params, steps) {
      if (steps.verified) return request.solve(params, steps);
      if (request.name !== replaceCard.name) return;
      const { id, last_four } = await steps.findCard((params as { lastFour?: string }).lastFour);
      await steps.write("freeze_card", { card_id: id }, "cards", { id, status: "frozen" });
      steps.report(`To be safe, I've frozen the card ending ${last_four}.`);
    },
  };
}
