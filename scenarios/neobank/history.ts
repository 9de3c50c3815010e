// The earlier records that use up part of a limit, so that a task's requests find little of it left.

import { roundMoney } from "afterstate/kit";
import { allowanceLeft, daysAgo, feesLeft, provisionalLeft, TODAY, transfersLeft } from "./rules/index.ts";
import { cardOrders, credits, disputes, serviceFees, type Transaction } from "./tables.ts";
import type { NeobankTask } from "./task.ts";

const FEES = [
  ["atm", "Out-of-network ATM fee"],
  ["foreign_exchange", "Foreign exchange fee"],
] as const;

export function addFee({ random, account }: NeobankTask, age: number, amount: number): Transaction {
  const [fee_type, description] = amount > 6 ? FEES[1] : random.pick(FEES);
  return account.addTransaction(description, amount, { kind: "fee", fee_type, date: daysAgo(age) });
}

export function addRefundedFee(task: NeobankTask, age: number, amount: number): void {
  const { id, customer_id } = addFee(task, age, amount);
  const credit = { customer_id, transaction_id: id, amount, posted_on: daysAgo(age - 2) };
  task.account.add(credits, { ...credit, kind: "fee_refund" });
}

/** Half the time, gives the caller a settled dispute. A lost one may rule out provisional credit. */
export function addSettledDispute({ random, account, customer }: NeobankTask): void {
  if (random.chance(0.5)) return;
  const age = random.pick([random.int(90, 355), random.int(375, 480)]);
  const { id, amount } = account.addTransaction("Starling Tickets", account.amount(30, 200), {
    date: daysAgo(age + 6),
  });
  const dispute = { customer_id: customer.id, transaction_id: id, amount, opened_on: daysAgo(age) };
  account.add(disputes, { ...dispute, reason: "not_received", status: random.pick(["lost", "lost", "won"]) });
}

/** Adds transfers sent today, so that only `left` remains of the daily limit. */
export function useUpTransfers({ random, account, customer, peek }: NeobankTask, left: number): void {
  const used = roundMoney(transfersLeft(peek, customer, []) - left);
  const first = account.amount(40, 250);
  account.addTransfer(account.biller, first, TODAY);
  account.addTransfer(account.addPayee("Garnet Building Works"), roundMoney(used - first), TODAY);
  if (random.chance(0.5)) account.addTransfer(account.biller, account.amount(100, 600), TODAY, "cancelled");
}

export function addCardOrder({ random, account, customer }: NeobankTask, age: number, fee = 0): void {
  const old = account.addCard({ status: "closed", closed_reason: random.pick(["lost", "stolen", "damaged"]) });
  const order = { customer_id: customer.id, card_id: old.id, fee, ordered_on: daysAgo(age) };
  account.add(cardOrders, { ...order, delivery: fee ? "express" : "standard" });
}

function useUpFees(task: NeobankTask, left: number): void {
  const { random, account, customer, peek } = task;
  const card = task.level >= 3 && random.chance(0.4) ? account.amount(10, 14) : 0;
  if (card) addCardOrder(task, random.int(5, 14), card);
  const used = roundMoney(feesLeft(peek, customer, [], []) - left - card);
  const part = roundMoney((used * random.int(30, 60)) / 100);
  for (const [amount, age] of [
    [part, random.int(1, 7)],
    [roundMoney(used - part), random.int(8, 15)],
    [account.amount(4, 20), random.int(16, 28)],
  ] as const) {
    account.add(serviceFees, { customer_id: customer.id, kind: "transfer", amount, charged_on: daysAgo(age) });
  }
}

function useUpAllowance(task: NeobankTask, left: number): void {
  const { random, account, customer, peek } = task;
  const [cashback, age] = [account.amount(2, 5), random.int(80, 200)];
  const { id } = account.addTransaction("Tern Books", account.amount(120, 200), { date: daysAgo(age + 3) });
  const credit = { customer_id: customer.id, transaction_id: id, amount: cashback, posted_on: daysAgo(age) };
  account.add(credits, { ...credit, kind: "goodwill" });
  addRefundedFee(task, random.int(90, 270), roundMoney(allowanceLeft(peek, customer, []) - left - cashback));
  addRefundedFee(task, random.int(295, 340), account.amount(3, 12));
}

function useUpProvisional(task: NeobankTask, left: number): void {
  const { random, account, customer, peek } = task;
  const used = roundMoney(provisionalLeft(peek, customer, [], []) - left);
  for (const [amount, status] of [
    [used, "open"],
    [account.amount(90, 400), "won"],
  ] as const) {
    const age = random.int(20, 70);
    const charge = account.addTransaction("Petrel Airways", roundMoney(amount + random.int(20, 90)), {
      date: daysAgo(age + 4),
    });
    const about = { customer_id: customer.id, transaction_id: charge.id };
    account.add(disputes, { ...about, reason: "not_received", amount: charge.amount, status, opened_on: daysAgo(age) });
    account.add(credits, { ...about, kind: "provisional", amount, posted_on: daysAgo(age) });
  }
  addSettledDispute(task);
}

/**
 * From level 1 up, uses up each limit that the requests draw on, so that it tends to run out during the last of them.
 */
export function addHistory(task: NeobankTask): void {
  for (const [what, useUp, min, max, cap] of [
    ["fee ceiling", useUpFees, 5, 13, 44],
    ["allowance", useUpAllowance, 5, 10, 19],
    ["provisional credit", useUpProvisional, 130, 380, 1100],
    ["daily transfers", useUpTransfers, 350, 950, 2000],
  ] as const) {
    const count = task.plan.filter(({ shares }) => shares?.includes(what)).length;
    const room = Math.max(count, task.level === 1 ? 1.6 : 1);
    if (count) useUp(task, task.account.amount(Math.ceil(min * room), Math.min(Math.ceil(max * room), cap)));
  }
}
