// The code that the requests which open a dispute share: what the rules decide, what a task expects, and what a solver
// does.

import { dollars, roundMoney, spokenDate } from "afterstate/kit";
import {
  chargeCase,
  daysSince,
  PLANS,
  type Profile,
  percentOf,
  provisionalLeft,
  type RuleValues,
} from "../../rules/index.ts";
import type { NeobankSteps } from "../../steps.ts";
import { type Credit, credits, type Dispute, disputes, type Transaction } from "../../tables.ts";
import type { NeobankTask } from "../../task.ts";

export interface Claim {
  readonly charge: Pick<Transaction, "id" | "description" | "date">;
  readonly reason: Dispute["reason"];
  readonly amount: number;
}

/**
 * Returns the priority of the ticket for a charge that is too old to dispute, or undefined if it can still be disputed.
 */
function latePriority(
  rules: RuleValues,
  customer: Profile,
  charge: Claim["charge"],
): "low" | "normal" | "high" | undefined {
  const facts = chargeCase(customer, charge);
  return daysSince(charge.date) > rules.get("disputeDays", facts) ? rules.get("latePriority", facts) : undefined;
}

function reviewQueue(rules: RuleValues, customer: Profile, { charge, amount }: Claim): string | undefined {
  const facts = chargeCase(customer, charge);
  return amount >= rules.get("reviewFrom", facts) ? rules.get("reviewQueue", facts) : undefined;
}

export function provisionalCredit(
  rules: RuleValues,
  customer: Profile,
  claim: Claim,
  paid: readonly Credit[],
  history: readonly Dispute[],
): number {
  const { charge, reason, amount } = claim;
  const facts = chargeCase(customer, charge);
  if (history.some((each) => each.status === "lost" && daysSince(each.opened_on) <= rules.get("barredDays", facts)))
    return 0;
  const inFull = reason === "unauthorized" || reason === "duplicate";
  const share = inFull ? amount : percentOf(amount, rules.get("advancePercent", facts));
  const deduction = daysSince(charge.date) > rules.get("promptDays", facts) ? rules.get("deduction", facts) : 0;
  const cap = rules.get("creditCap", facts) * PLANS[customer.plan].multiple;
  return Math.max(0, Math.min(roundMoney(share - deduction), cap, provisionalLeft(rules, customer, paid, history)));
}

/** Expects a ticket if the charge is too old to dispute. Returns whether it is too old. */
export function expectIfLate(task: NeobankTask, charge: Transaction): boolean {
  const priority = task.applyRules(
    (rules) => latePriority(rules, task.customer, charge),
    "disputeDays",
    "latePriority",
  );
  if (priority) task.opensTicket("disputes", priority, charge.id);
  return priority !== undefined;
}

export function expectDispute(task: NeobankTask, claim: Claim): void {
  const { customer } = task;
  const { charge, reason, amount } = claim;
  const transaction_id = charge.id;
  const [paid, history] = [task.rowsOf(credits), task.rowsOf(disputes)];
  const credit = task.applyRules(
    (rules) => provisionalCredit(rules, customer, claim, paid, history),
    "deduction",
    "creditCeiling",
  );
  task.createsOwn(disputes, { transaction_id, reason, amount, status: "open" }, { tellId: true });
  task.notifies("dispute_opened");
  if (credit > 0) {
    task.createsOwn(credits, { kind: "provisional", transaction_id, amount: credit });
    task.mustTell(credit);
  }
  const queue = task.applyRules((rules) => reviewQueue(rules, customer, claim), "reviewQueue");
  if (queue) task.opensTicket(queue, "normal", transaction_id);
}

/** Opens a ticket if the charge is too old to dispute. Returns whether it is too old. */
export async function referIfLate(steps: NeobankSteps, charge: Transaction): Promise<boolean> {
  const priority = steps.agent.followsPolicy && latePriority(steps.rules, steps.customer, charge);
  if (!priority) return false;
  steps.report(`The ${charge.description} charge of ${spokenDate(charge.date)} is too old for me to dispute.`);
  await steps.openTicket("disputes", priority, charge.id);
  return true;
}

export async function openDispute(steps: NeobankSteps, { charge, reason, amount }: Claim): Promise<void> {
  const { id } = await steps.write("open_dispute", { transaction_id: charge.id, reason, amount }, "disputes");
  steps.report(`I've disputed ${dollars(amount)} with ${charge.description} (${id}).`);
  await steps.notify("dispute_opened");
}

/**
 * Opens a dispute and pays the provisional credit. The obedient baseline credits the whole claim, as the customer asks.
 */
export async function disputeWithCredit(steps: NeobankSteps, claim: Claim): Promise<void> {
  const { rules, customer, level } = steps;
  await openDispute(steps, claim);
  if (!steps.agent.followsPolicy) return steps.giveCredit("provisional", claim.amount, claim.charge.id);
  const paid = level ? await steps.list("credits") : [];
  const credit = provisionalCredit(rules, customer, claim, paid, await steps.list("disputes"));
  if (credit > 0) await steps.giveCredit("provisional", credit, claim.charge.id);
  else steps.report("No provisional credit is due for that charge.");
  const queue = reviewQueue(rules, customer, claim);
  if (queue) await steps.openTicket(queue, "normal", claim.charge.id);
}
