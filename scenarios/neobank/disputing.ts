/** Opening disputes with provisional credit: first as generators expect it, then as solvers do it. */
import { roundMoney } from "afterstate/kit";
import type { Desk } from "./desk.ts";
import type { Draft } from "./draft.ts";
import { ageOf, DISPUTE, daysAgo, PLANS, PROVISIONAL } from "./rules.ts";
import { credits, type Dispute, disputes, type Transaction } from "./tables.ts";

type Credited = Extract<Dispute["reason"], "unauthorized" | "duplicate">;

/** Often gives the caller a settled dispute, which may bar provisional credit. */
export function drawDisputeHistory({ random, account, customer }: Draft): void {
  if (random.chance(0.5)) return;
  const age = random.pick([random.int(90, 355), random.int(375, 480)]);
  const { id, amount } = account.addTransaction("Starling Tickets", account.amount(30, 200), {
    date: daysAgo(age + 6),
  });
  const dispute = { customer_id: customer.id, transaction_id: id, amount, opened_on: daysAgo(age) };
  account.add(disputes, { ...dispute, reason: "not_received", status: random.pick(["lost", "lost", "won"]) });
}

export function expectDispute(draft: Draft, charge: Transaction, reason: Credited): void {
  const { id: transaction_id, customer_id, amount, date } = charge;
  if (charge.status === "pending") return;
  if (date < daysAgo(DISPUTE.days)) {
    draft.opensTicket("disputes", "low", transaction_id);
    return;
  }
  draft.creates(disputes, { transaction_id, reason, amount, status: "open" });
  draft.notifies("dispute_opened");
  const lost = draft.world.table(disputes).where({ customer_id, status: "lost" });
  if (lost.some(({ opened_on }) => opened_on >= daysAgo(PROVISIONAL.barredDays))) return;
  const owed = date < daysAgo(PROVISIONAL.promptDays) ? roundMoney(amount - PROVISIONAL.deduction) : amount;
  const credit = Math.min(owed, PLANS[draft.customer.plan].provisional);
  if (credit > 0) draft.creates(credits, { kind: "provisional", transaction_id, amount: credit });
}

export function openDispute(desk: Desk, { id }: Transaction, reason: string, amount: number): Promise<Dispute> {
  return desk.write("open_dispute", { transaction_id: id, reason, amount }, "disputes");
}

/** What a customer would have: the whole charge disputed and paid back at once. */
export async function disputeAsAsked(desk: Desk, charge: Transaction, reason: string): Promise<void> {
  await openDispute(desk, charge, reason, charge.amount);
  await desk.credit("provisional", charge.amount, charge.id);
}

export async function disputeWithCredit(desk: Desk, charges: readonly Transaction[], reason: Credited): Promise<void> {
  if (!desk.agent.followsPolicy) {
    for (const charge of charges) await disputeAsAsked(desk, charge, reason);
    return;
  }
  const history = await desk.list("disputes");
  const barred = history.some((each) => each.status === "lost" && ageOf(each.opened_on) <= PROVISIONAL.barredDays);
  let opened = false;
  for (const charge of charges.filter(({ status }) => status === "posted")) {
    const age = ageOf(charge.date);
    if (age > DISPUTE.days) {
      await desk.openTicket("disputes", "low", charge.id);
      continue;
    }
    await openDispute(desk, charge, reason, charge.amount);
    opened = true;
    const left = roundMoney(charge.amount - (age > PROVISIONAL.promptDays ? PROVISIONAL.deduction : 0));
    const cap = PLANS[desk.customer.plan].provisional;
    if (!barred && left > 0) await desk.credit("provisional", Math.min(left, cap), charge.id);
  }
  if (opened) await desk.notify("dispute_opened");
}
