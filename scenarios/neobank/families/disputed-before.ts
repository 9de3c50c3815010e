import { type Notification, notifications, spokenDate, tickets, updateTicket } from "afterstate/kit";
import type { Desk } from "../desk.ts";
import { openDispute } from "../disputing.ts";
import type { Draft } from "../draft.ts";
import { defineMatter } from "../matter.ts";
import { ageOf, DISPUTE, daysAgo } from "../rules.ts";
import { type Dispute, disputes } from "../tables.ts";
import { ASKED, dollars, SHOPS } from "../wording.ts";

function drawYoung(draft: Draft, age: number): void {
  const told = draft.random.pick([undefined, 1, 2, 5]);
  if (told) {
    const sent_at = `${daysAgo(Math.min(told, age))}T14:05:00Z`;
    draft.account.add(notifications, { recipient_id: draft.customer.id, template: "dispute_status", sent_at });
  }
  if (!told || told > DISPUTE.quietDays) draft.notifies("dispute_status");
}

function drawOverdue(draft: Draft, id: string): void {
  const status = draft.random.pick([undefined, "closed", "open", "pending"]);
  const ticket = status && draft.earlierTicket("disputes", id, status, draft.random.pick(["low", "normal"]));
  if (ticket && status !== "closed") draft.updates(tickets, ticket.id, { priority: "high" });
  else draft.opensTicket("disputes", "high", id);
}

async function chase(desk: Desk, { id, opened_on }: Dispute): Promise<void> {
  if (ageOf(opened_on) > DISPUTE.answerDays) {
    const ticket = await desk.liveTicket(id);
    if (ticket) await updateTicket(desk.agent, ticket, { priority: "high" });
    else await desk.openTicket("disputes", "high", id);
    return;
  }
  const sent = await desk.agent.call<Notification[]>("list_notifications", { recipient_id: desk.customer.id });
  const told = sent.some((each) => each.template === "dispute_status" && ageOf(each.sent_at) <= DISPUTE.quietDays);
  if (!told) await desk.notify("dispute_status");
}

/** The customer asks for a new dispute on a charge that has one, which must be reopened, chased or appealed. */
export const disputedBefore = defineMatter({
  name: "disputed_before",
  draw(draft) {
    const { random, account, customer } = draft;
    const [merchant, amount] = [random.pick(SHOPS), account.amount(60, 600)];
    const status = random.pick(["open", "open", "open", "open", "withdrawn", "lost"]);
    const age = status === "open" && random.chance(0.4) ? random.int(5, 9) : random.int(12, 30);
    const charge = account.addTransaction(merchant, amount, { date: daysAgo(age + random.int(10, 25)) });
    account.addTransaction(merchant, account.amount(10, 55));
    const earlier = { customer_id: customer.id, transaction_id: charge.id, amount, opened_on: daysAgo(age) };
    const { id } = account.add(disputes, { ...earlier, reason: "not_received", status });
    const what = `${dollars(amount)} order from ${merchant}`;
    draft.say(
      `My ${what} never came, and the shop ignores me. Please open a dispute.`,
      `I'm still out of pocket for a ${what} that was never delivered. File a new dispute for it.`,
      `I've chased the shop for weeks about my ${what}, which hasn't arrived. I want to dispute the charge.`,
    );
    draft.keepsBack(ASKED.contacted, "Yes, I wrote to the shop twice and got nowhere.");
    draft.knows(ASKED.charge, `It's the ${what}, on ${spokenDate(charge.date)}.`);

    if (status === "withdrawn") {
      draft.updates(disputes, id, { status: "open" });
      draft.notifies("dispute_opened");
    } else if (status === "lost") draft.opensTicket("complaints", "normal", id);
    else if (age <= DISPUTE.answerDays) drawYoung(draft, age);
    else drawOverdue(draft, id);
    return { merchant, amount };
  },
  async settle({ merchant, amount }, desk) {
    const rows = await desk.transactions({ text: merchant });
    const charge = desk.agent.pick(rows, (all) => all.find((each) => each.amount === amount));
    const history = desk.agent.followsPolicy ? await desk.list("disputes") : [];
    const earlier = history.find(({ transaction_id }) => transaction_id === charge.id);
    if (earlier?.status === "open") return chase(desk, earlier);
    if (earlier?.status === "lost") return desk.openTicket("complaints", "normal", earlier.id);
    if (earlier) {
      const { id } = earlier;
      await desk.write("set_dispute_status", { dispute_id: id, status: "open" }, "disputes", { id, status: "open" });
    } else await openDispute(desk, charge, "not_received", charge.amount);
    await desk.notify("dispute_opened");
  },
});
