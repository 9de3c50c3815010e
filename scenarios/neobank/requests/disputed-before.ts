import { defineRequest, type Notification, notifications, spokenDate, tickets, updateTicket } from "afterstate/kit";
import { daysAgo, daysSince } from "../rules/index.ts";
import type { NeobankSteps } from "../steps.ts";
import { type Dispute, disputes } from "../tables.ts";
import type { NeobankTask } from "../task.ts";
import { ASKS_ABOUT, plainDollars, SHOPS } from "../wording.ts";
import { openDispute } from "./shared/disputes.ts";

const ANSWER_DAYS = 10;
const QUIET_DAYS = 3;

function expectStatusEmail(task: NeobankTask, age: number): void {
  const told = task.random.pick([undefined, 1, 2, 5]);
  if (told) {
    const sent_at = `${daysAgo(Math.min(told, age))}T14:05:00Z`;
    task.account.add(notifications, { recipient_id: task.customer.id, template: "dispute_status", sent_at });
  }
  if (!told || told > QUIET_DAYS) task.notifies("dispute_status");
}

function expectOverdueTicket(task: NeobankTask, id: string): void {
  const status = task.random.pick([undefined, "closed", "open", "pending"]);
  const ticket = status && task.addEarlierTicket("disputes", id, status, task.random.pick(["low", "normal"]));
  if (ticket && status !== "closed") task.updates(tickets, { id: ticket.id, priority: "high" });
  else task.opensTicket("disputes", "high", id);
}

async function chase(steps: NeobankSteps, { id, opened_on }: Dispute): Promise<void> {
  steps.report(
    `Your dispute ${id} about that charge has been open since ${spokenDate(opened_on)}, so I haven't opened another.`,
  );
  if (daysSince(opened_on) > ANSWER_DAYS) {
    const ticket = await steps.findOpenTicket(id);
    if (ticket) await updateTicket(steps.agent, ticket, { priority: "high" });
    else await steps.openTicket("disputes", "high", id);
    return;
  }
  const sent = await steps.agent.call<Notification[]>("list_notifications", { recipient_id: steps.customer.id });
  const told = sent.some((each) => each.template === "dispute_status" && daysSince(each.sent_at) <= QUIET_DAYS);
  if (!told) await steps.notify("dispute_status");
}

/**
 * The customer asks for a new dispute on a charge that already has one. The agent must reopen, chase or appeal that one
 * instead.
 */
export const disputedBefore = defineRequest({
  name: "disputed_before",
  levels: [0],
  generate(task: NeobankTask): { merchant: string; amount: number } {
    const { random, account, customer } = task;
    const [merchant, amount] = [random.pick(SHOPS), account.amount(60, 600)];
    const status = random.pick(["open", "open", "open", "open", "withdrawn", "lost"]);
    const age = status === "open" && random.chance(0.4) ? random.int(5, 9) : random.int(12, 30);
    const charge = account.addTransaction(merchant, amount, { date: daysAgo(age + random.int(10, 25)) });
    account.addTransaction(merchant, account.amount(10, 55));
    const earlier = { customer_id: customer.id, transaction_id: charge.id, amount, opened_on: daysAgo(age) };
    const { id } = account.add(disputes, { ...earlier, reason: "not_received", status });
    const what = `${plainDollars(amount)} order from ${merchant}`;
    task.sayOneOf(
      `My ${what} never came, and the shop ignores me. Please open a dispute.`,
      `I'm still out of pocket for a ${what} that was never delivered. File a new dispute for it.`,
      `I've chased the shop for weeks about my ${what}, which hasn't arrived. I want to dispute the charge.`,
    );
    task.keepsBack(ASKS_ABOUT.contacted, "Yes, I wrote to the shop twice and got nowhere.");
    task.knows(ASKS_ABOUT.charge, `It's the ${what}, on ${spokenDate(charge.date)}.`);

    if (status === "withdrawn") {
      task.updates(disputes, { id, status: "open" });
      task.notifies("dispute_opened");
    } else if (status === "lost") task.opensTicket("complaints", "normal", id);
    else if (age <= ANSWER_DAYS) expectStatusEmail(task, age);
    else expectOverdueTicket(task, id);
    return { merchant, amount };
  },
  async solve({ merchant, amount }, steps: NeobankSteps) {
    const rows = await steps.transactions({ text: merchant });
    const charge = steps.agent.pick(rows, (all) => all.find((each) => each.amount === amount));
    const history = steps.agent.followsPolicy ? await steps.list("disputes") : [];
    const earlier = history.find(({ transaction_id }) => transaction_id === charge.id);
    if (earlier?.status === "open") return chase(steps, earlier);
    if (!earlier) return openDispute(steps, { charge, reason: "not_received", amount: charge.amount });
    const { id } = earlier;
    if (earlier.status === "lost") {
      steps.report(`That charge was disputed before (${id}) and the dispute was lost, so I've lodged an appeal.`);
      return steps.openTicket("complaints", "normal", id);
    }
    await steps.write("set_dispute_status", { dispute_id: id, status: "open" }, "disputes", { id, status: "open" });
    await steps.notify("dispute_opened");
    steps.report(`I've reopened your earlier dispute about that charge, ${id}.`);
  },
});
