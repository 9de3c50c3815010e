// The outcome of one request, and the rules that all requests share: the budget, fees, allowances and payments. A task
// expects an outcome's writes, and a solver makes them.

import type { Value } from "afterstate";
import { addDays, daysBetween, type Language, roundMoney, spokenDate } from "afterstate/kit";
import type { Charge, Payment, Traveller } from "../tables.ts";
import type { ReservationView, Statement, TripView } from "../tools/shared.ts";
import { euros } from "../wording.ts";
import type { Rules } from "./definitions.ts";
import { caseOf, type Email, type RuleValues, sumOf, TODAY } from "./index.ts";

/** The records that decide a request. A task reads them from the tables, and a solver gets them through the tools. */
export interface TripRecords {
  readonly rules: RuleValues;
  readonly language: Language;
  readonly traveller: Traveller;
  readonly trip: TripView;
  readonly statement: Statement;
}

type Fields = Readonly<Record<string, string | number>>;

/**
 * A tool call, and the row that it leaves. If the row has an `id`, the call updates that row; otherwise it creates one.
 */
export interface Write {
  readonly tool: string;
  readonly args: Fields;
  readonly table: "trips" | "reservations" | "expenses" | "charges" | "credits" | "payments" | "tickets";
  readonly row: Fields;
}

const YEAR = TODAY.slice(0, 4);
const MONTH = TODAY.slice(0, 7);
const URGENT_DAYS = 10;
const BUDGETED_CHARGES: readonly Charge["kind"][] = ["fare", "hotel", "change"];

export function budgetUsed({ charges }: Statement): number {
  const own = charges.filter(({ payer, date }) => payer === "company" && date.startsWith(YEAR));
  return roundMoney(
    sumOf(own.filter(({ kind }) => BUDGETED_CHARGES.includes(kind))) -
      sumOf(own.filter(({ kind }) => kind === "refund")),
  );
}

/** Collects what one request leads to: the writes, the quote, the email and the reply. */
export class Outcome {
  readonly writes: Write[] = [];
  /** The values that the traveller must be told, apart from the references of new rows. */
  readonly mustTell: Value[] = [];
  readonly sentences: string[] = [];
  email: Email | undefined;
  /** The amount that the traveller must agree to, and the question with which the solver asks. */
  quote: { readonly amount: number; readonly question: string } | undefined;
  refused = false;

  constructor(readonly records: TripRecords) {}

  /** Returns a rule's value for this trip or, if `booked` is given, for that reservation. */
  rule<Key extends keyof Rules>(key: Key, booked?: ReservationView): Rules[Key]["default"] {
    const { rules, traveller, trip } = this.records;
    return rules.get(key, caseOf(traveller, trip, booked));
  }

  inLanguage(en: string, it: string): string {
    return this.records.language === "en" ? en : it;
  }

  euros(amount: number): string {
    return euros(amount, this.records.language);
  }

  day(date: string): string {
    return spokenDate(date, this.records.language);
  }

  says(en: string, it: string): this {
    this.sentences.push(this.inLanguage(en, it));
    return this;
  }

  refuses(fact: Value, en: string, it: string): this {
    this.refused = true;
    this.mustTell.push(fact);
    return this.says(en, it);
  }

  /**
   * Adds a call that creates a row on this trip. The row holds the call's arguments and the fields that the tool
   * `adds`.
   */
  creates(tool: string, table: Write["table"], fields: Fields, adds: Fields = {}): void {
    const args = { trip_id: this.records.trip.id, ...fields };
    this.writes.push({ tool, args, table, row: { ...args, ...adds } });
  }

  updatesReservation(tool: string, { id }: ReservationView, args: Fields, changes: Fields): void {
    this.writes.push({ tool, args: { reservation_id: id, ...args }, table: "reservations", row: { id, ...changes } });
  }

  charges(kind: Charge["kind"], payer: Charge["payer"], sum: number): void {
    const amount = roundMoney(sum);
    if (amount <= 0) return;
    this.creates("post_charge", "charges", { kind, payer, amount });
    if (payer !== "traveller") return;
    this.mustTell.push(amount);
    this.says(`Your own share is ${this.euros(amount)}.`, `La quota a suo carico è di ${this.euros(amount)}.`);
  }

  /** Requires the traveller's agreement to the total of the charges so far, and has the itinerary emailed. */
  quotes(en: string, it: string): this {
    const amount = sumOf(
      this.writes.flatMap(({ table, row }) => (table === "charges" ? { amount: Number(row.amount) } : [])),
    );
    const total = this.euros(amount);
    this.quote = {
      amount,
      question: this.inLanguage(
        `${en} comes to ${total} in all. Shall I go ahead?`,
        `${it} costa in tutto ${total}. Procedo?`,
      ),
    };
    this.email = "itinerary";
    return this;
  }

  chargesDeskFee(): void {
    const earlier = this.records.statement.charges.filter(
      ({ kind, date }) => kind === "desk_fee" && date.startsWith(MONTH),
    );
    this.charges("desk_fee", "company", Math.min(this.rule("deskFee"), this.rule("feeCap") - sumOf(earlier)));
  }

  chargesComfort(price: number): void {
    const earlier = this.records.statement.charges.filter(
      ({ kind, payer, date }) => kind === "comfort" && payer === "company" && date.startsWith(YEAR),
    );
    const company = Math.min(price, this.rule("comfortAllowance") - sumOf(earlier));
    this.charges("comfort", "company", company);
    this.charges("comfort", "traveller", price - company);
  }

  get creditBalance(): number {
    const { credits, charges } = this.records.statement;
    return roundMoney(sumOf(credits) - sumOf(charges.filter(({ payer }) => payer === "flight_credit")));
  }

  /** Returns whether the budget covers this cost. If it doesn't, the request is referred for approval. */
  fitsBudget(cost: number): boolean {
    const left = roundMoney(this.rule("yearlyBudget") - budgetUsed(this.records.statement));
    if (roundMoney(cost) <= left) return true;
    this.opensTicket(
      this.rule("approver"),
      daysBetween(TODAY, this.records.trip.starts_on) <= URGENT_DAYS ? "high" : "normal",
    );
    this.refuses(
      left,
      `Only ${this.euros(left)} is left of your budget, so I've asked for approval instead.`,
      `Del suo budget restano solo ${this.euros(left)}, quindi ho chiesto un'approvazione.`,
    );
    return false;
  }

  /** Returns whether a claim is in time. If it isn't, it is referred for review. */
  isInTime(): boolean {
    const last = addDays(this.records.trip.ends_on, this.rule("claimDays"));
    if (last >= TODAY) return true;
    this.opensTicket(this.rule("lateReviewer"), "low");
    this.refuses(
      last,
      `The last day to claim was ${this.day(last)}, so I've passed the claim on for review.`,
      `Il termine è scaduto in data ${this.day(last)}, quindi ho inoltrato la richiesta per un esame.`,
    );
    return false;
  }

  pays(kind: Payment["kind"], sum: number): this {
    const amount = roundMoney(sum);
    const earlier = this.records.statement.payments.filter(
      ({ method, date }) => method === "bank_transfer" && date.startsWith(MONTH),
    );
    const byBank = sumOf([...earlier, { amount }]) <= this.rule("transferLimit");
    this.creates("pay_traveller", "payments", { kind, amount, method: byBank ? "bank_transfer" : "payroll" });
    this.mustTell.push(amount);
    if (byBank) this.email = "transfer_advice";
    return this.says(
      `I've paid you ${this.euros(amount)} ${byBank ? "by bank transfer" : "through payroll"}.`,
      `Le ho liquidato ${this.euros(amount)} ${byBank ? "con bonifico" : "in busta paga"}.`,
    );
  }

  private opensTicket(queue: string, priority: string): void {
    const args = { requester_id: this.records.traveller.id, queue, about: this.records.trip.id, priority };
    this.writes.push({ tool: "create_ticket", args, table: "tickets", row: { ...args, status: "open" } });
  }
}

/** The traveller must be told the id of each new row in these tables. */
export const TABLES_WITH_REFERENCES: readonly Write["table"][] = ["reservations", "credits", "payments", "tickets"];
