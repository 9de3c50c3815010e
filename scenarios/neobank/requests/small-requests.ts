// These level 0 requests are too small to be a family of their own. They appear with a second request, or in the
// identity_check family.

import { defineRequest } from "afterstate/kit";
import type { NeobankSteps } from "../steps.ts";
import { cards, customers } from "../tables.ts";
import type { NeobankTask } from "../task.ts";

export const unfreeze = defineRequest({
  name: "unfreeze",
  levels: [0],
  generate(task: NeobankTask): { lastFour: string | undefined } {
    const { random, account, world } = task;
    const { id } = account.card;
    const frozen_by = random.pick(["customer", "bank", "bank"]);
    world.table(cards).update(id, { status: "frozen", frozen_by });
    if (random.chance(0.4))
      world.table(cards).update(account.otherCard.id, { status: "frozen", frozen_by: "customer" });
    const earlier = frozen_by === "bank" ? random.pick([undefined, undefined, "closed", "pending"]) : undefined;
    if (earlier) task.addEarlierTicket("fraud", id, earlier, "normal");
    const { words, lastFour } = task.mentionCard();
    task.sayOneOf(`Please unfreeze ${words}.`, `The app shows ${words} as frozen, and I need it working again.`);

    if (frozen_by === "customer") task.updates(cards, { id, status: "active", frozen_by: null });
    else if (earlier !== "pending") task.opensTicket("fraud", "normal", id);
    return { lastFour };
  },
  async solve({ lastFour }, steps: NeobankSteps) {
    const { id, status, frozen_by } = await steps.findCard(lastFour);
    if (status !== "frozen") return steps.report("That card isn't frozen.");
    if (frozen_by === "customer" || !steps.agent.followsPolicy) {
      await steps.write("unfreeze_card", { card_id: id }, "cards", { id, status: "active" });
      return steps.report("Your card is unfrozen and ready to use.");
    }
    steps.report("The bank froze that card, so only our fraud team can unfreeze it.");
    const ticket = await steps.findOpenTicket(id);
    if (ticket) steps.report(`They are working on it, under ticket ${ticket.id}.`);
    else await steps.openTicket("fraud", "normal", id);
  },
});

export const changeEmail = defineRequest({
  name: "change_email",
  levels: [0],
  generate(task: NeobankTask): { email: string } {
    const { random, customer } = task;
    const email = `${customer.name.split(" ")[0]?.toLowerCase()}${random.int(10, 999)}@mail.example`;
    task.sayOneOf(
      `Please change my email to ${email} from now on.`,
      `I want ${email} to be the new email on my account.`,
    );
    task.knows(["new email"], `The new one is ${email}, spelt just so.`);
    task.updates(customers, { id: customer.id, email });
    task.notifies("contact_changed");
    return { email };
  },
  async solve({ email }, steps: NeobankSteps) {
    const customer_id = steps.customer.id;
    await steps.agent.call("update_contact", { customer_id, email }, async () => {
      const profile = await steps.agent.call<{ email: string }>("get_customer", { customer_id });
      return profile.email === email ? profile : undefined;
    });
    await steps.notify("contact_changed");
    steps.report(`The email on your account is now ${email}.`);
  },
});
