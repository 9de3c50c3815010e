// The code that the requests which make a payment share: what the rules decide, what a task expects, and what a solver
// does.

import { addDays, dollars, roundMoney, spokenDate, weekday } from "afterstate/kit";
import { type Profile, payeeCase, percentOf, type RuleValues, TODAY, transfersLeft } from "../../rules/index.ts";
import type { NeobankSteps } from "../../steps.ts";
import { type Payee, type Transfer, transfers } from "../../tables.ts";
import type { NeobankTask } from "../../task.ts";
import { feePhrase } from "../../wording.ts";

type Recipient = Pick<Payee, "id" | "name" | "account_number">;

interface Split {
  /** This holds a transfer for today, a scheduled one for the rest, or both. */
  readonly parts: readonly Pick<Transfer, "amount" | "date" | "status">[];
  readonly receipt: boolean;
}

export const PAYMENT_DOCUMENTS = ["transfers", "fees"];
export const PAYMENT_SHARES = ["daily transfers", "fee ceiling"];

function inBusinessDays(count: number): string {
  let date = TODAY;
  for (let left = count; left > 0; left -= [0, 6].includes(weekday(date)) ? 0 : 1) date = addDays(date, 1);
  return date;
}

export function splitPayment(
  rules: RuleValues,
  customer: Profile,
  payee: Recipient,
  amount: number,
  earlier: readonly Transfer[],
): Split {
  const facts = payeeCase(customer, payee.account_number);
  const paidBefore = earlier.some(({ payee_id, status }) => payee_id === payee.id && status === "sent");
  const now = Math.min(
    amount,
    transfersLeft(rules, customer, earlier),
    paidBefore ? amount : rules.get("firstPayment", facts),
  );
  const parts: Split["parts"][number][] = now > 0 ? [{ amount: now, date: TODAY, status: "sent" }] : [];
  if (now < amount)
    parts.push({
      amount: roundMoney(amount - now),
      date: inBusinessDays(rules.get("holdDays", facts)),
      status: "scheduled",
    });
  return { parts, receipt: now > 0 && now >= rules.get("receiptFrom", facts) };
}

export function transferFee(
  rules: RuleValues,
  customer: Profile,
  { account_number }: Recipient,
  amount: number,
): number {
  const facts = payeeCase(customer, account_number);
  return Math.max(percentOf(amount, rules.get("transferPercent", facts)), rules.get("minimumFee", facts));
}

/** Has the customer ask for a receipt, decline one or say nothing about it. Returns whether they ask. */
export function drawWantsReceipt(task: NeobankTask): boolean {
  const wish = task.random.pick(["asks", "declines", "silent"]);
  if (wish === "asks") task.sayOneOf("Send me a receipt too.", "I'd like a receipt for it.");
  if (wish === "declines") task.sayOneOf("No need for a receipt.", "Skip the receipt, my inbox is full enough.");
  return wish === "asks";
}

export function expectPayment(task: NeobankTask, payee: Recipient, asked: number): void {
  const { customer, level } = task;
  const feeOn = (sum: number): number =>
    task.cappedFee((rules) => transferFee(rules, customer, payee, sum), "transferPercent");
  let [amount, fee] = [asked, feeOn(asked)];
  if (level >= 3) {
    const corrected = roundMoney((asked * task.random.int(70, 92)) / 100);
    const lower = feeOn(corrected);
    if ((fee === 0 || lower !== fee) && task.twist("correction")) {
      task.declines(
        fee || asked,
        `Wait, I misread my own note. The payment to ${payee.name} should be ${dollars(corrected)}. What does that cost?`,
      );
      [amount, fee] = [corrected, lower];
    }
  }
  const earlier = task.rowsOf(transfers);
  const { parts, receipt } = task.applyRules(
    (rules) => splitPayment(rules, customer, payee, amount, earlier),
    "holdDays",
    "firstPayment",
  );
  for (const part of parts) {
    task.createsOwn(transfers, { payee_id: payee.id, ...part }, { tellId: true });
    if (part.status === "scheduled") task.mustTell(part.date);
  }
  if (receipt) task.notifies("transfer_receipt");
  // The id of a payee that the agent adds isn't known yet, but it will be a serial number, which no saved payee has.
  const payee_id = payee.id.startsWith("$") ? { contains: "PY-000" } : payee.id;
  const sending = { call: "create_transfer", arguments: { payee_id } };
  task.agrees(fee || amount, `Yes, go ahead with the payment to ${payee.name}.`, [
    sending,
    ...task.charges("transfer", fee),
  ]);
}

export async function transfer(steps: NeobankSteps, payee: Recipient, amount: number, date: string): Promise<void> {
  const { id } = await steps.write("create_transfer", { payee_id: payee.id, amount, date }, "transfers");
  const when = date === TODAY ? "has gone" : `will go on ${spokenDate(date)}`;
  steps.report(`${dollars(amount)} ${when} to ${payee.name} (${id}).`);
}

export async function pay(steps: NeobankSteps, payee: Recipient, asked: number, wantsReceipt: boolean): Promise<void> {
  const { rules, customer } = steps;
  if (!steps.agent.followsPolicy) {
    await transfer(steps, payee, asked, TODAY);
    if (wantsReceipt) await steps.notify("transfer_receipt", true);
    return;
  }
  const room = await steps.feesLeft();
  const feeOn = (sum: number): number => Math.min(transferFee(rules, customer, payee, sum), room);
  const quote = (sum: number): Promise<string> =>
    steps.propose(`I can pay ${payee.name} ${dollars(sum)}, ${feePhrase(feeOn(sum))}. Shall I go ahead?`);
  const corrected = new RegExp(`${payee.name} should be \\$([\\d,.]*\\d)`).exec(await quote(asked))?.[1];
  const amount = corrected ? Number(corrected.replaceAll(",", "")) : asked;
  if (corrected) await quote(amount);
  const { parts, receipt } = splitPayment(rules, customer, payee, amount, await steps.list("transfers"));
  for (const part of parts) await transfer(steps, payee, part.amount, part.date);
  await steps.charge("transfer", feeOn(amount));
  if (receipt) await steps.notify("transfer_receipt");
}
