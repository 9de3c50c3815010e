/** Matters too small for a family of their own. They come with a second request or a doubtful caller. */
import { defineMatter } from "./matter.ts";
import { cards, customers } from "./tables.ts";

export const unfreeze = defineMatter({
  name: "unfreeze",
  draw(draft) {
    const { random, account, world } = draft;
    const { id } = account.card;
    const frozen_by = random.pick(["customer", "bank", "bank"]);
    world.table(cards).update(id, { status: "frozen", frozen_by });
    if (random.chance(0.4))
      world.table(cards).update(account.otherCard.id, { status: "frozen", frozen_by: "customer" });
    const earlier = frozen_by === "bank" ? random.pick([undefined, undefined, "closed", "pending"]) : undefined;
    if (earlier) draft.earlierTicket("fraud", id, earlier, "normal");
    const { words, lastFour } = draft.mentionCard();
    draft.say(`Please unfreeze ${words}.`, `The app shows ${words} as frozen, and I need it working again.`);

    if (frozen_by === "customer") draft.updates(cards, id, { status: "active", frozen_by: null });
    else if (earlier !== "pending") draft.opensTicket("fraud", "normal", id);
    return { lastFour };
  },
  async settle({ lastFour }, desk) {
    const { id, status, frozen_by } = await desk.card(lastFour);
    if (status !== "frozen") return;
    if (frozen_by === "customer" || !desk.agent.followsPolicy)
      await desk.write("unfreeze_card", { card_id: id }, "cards", { id, status: "active" });
    else if (!(await desk.liveTicket(id))) await desk.openTicket("fraud", "normal", id);
  },
});

export const changeEmail = defineMatter({
  name: "change_email",
  draw(draft) {
    const { random, customer } = draft;
    const email = `${customer.name.split(" ")[0]?.toLowerCase()}${random.int(10, 999)}@mail.example`;
    draft.say(`Please change my email to ${email} from now on.`, `I want ${email} to be the new email on my account.`);
    draft.knows(["new email"], `The new one is ${email}, spelt just so.`);
    draft.updates(customers, customer.id, { email });
    draft.notifies("contact_changed");
    return { email };
  },
  async settle({ email }, desk) {
    const customer_id = desk.customer.id;
    await desk.agent.call("update_contact", { customer_id, email }, async () => {
      const profile = await desk.agent.call<{ email: string }>("get_customer", { customer_id });
      return profile.email === email ? profile : undefined;
    });
    await desk.notify("contact_changed");
  },
});
