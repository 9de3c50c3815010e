import { roundMoney } from "afterstate/kit";
import type { CardOrder, Credit, Dispute, ServiceFee, Transfer } from "../tables.ts";
import { caseOf, PLANS, type Profile, type Reader, TODAY, total } from "./index.ts";

const [YEAR, MONTH] = [TODAY.slice(0, 4), TODAY.slice(0, 7)];

const leftOf = (limit: number, used: readonly { amount: number }[]): number =>
  Math.max(0, roundMoney(limit - total(used)));

export function feesLeft(
  rules: Reader,
  customer: Profile,
  fees: readonly ServiceFee[],
  orders: readonly CardOrder[],
): number {
  return leftOf(rules.get("feeCeiling", caseOf(customer)), [
    ...fees.filter(({ charged_on }) => charged_on.startsWith(MONTH)),
    ...orders.filter(({ ordered_on }) => ordered_on.startsWith(MONTH)).map(({ fee }) => ({ amount: fee })),
  ]);
}

export function allowanceLeft(rules: Reader, customer: Profile, credits: readonly Credit[]): number {
  const used = credits.filter(({ kind, posted_on }) => kind !== "provisional" && posted_on.startsWith(YEAR));
  return leftOf(rules.get("allowance", caseOf(customer)) * PLANS[customer.plan].multiple, used);
}

export function transfersLeft(rules: Reader, customer: Profile, transfers: readonly Transfer[]): number {
  const sent = transfers.filter(({ date, status }) => date === TODAY && status === "sent");
  return leftOf(rules.get("dailyTransfers", caseOf(customer)) + PLANS[customer.plan].transferSupplement, sent);
}

export function provisionalLeft(
  rules: Reader,
  customer: Profile,
  credits: readonly Credit[],
  disputes: readonly Dispute[],
): number {
  const open = disputes.filter(({ status }) => status === "open").map(({ transaction_id }) => transaction_id);
  const outstanding = credits.filter((each) => each.kind === "provisional" && open.includes(each.transaction_id ?? ""));
  return leftOf(rules.get("creditCeiling", caseOf(customer)), outstanding);
}
