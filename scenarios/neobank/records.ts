import type { Random, TableRef } from "afterstate";
import { inventPerson } from "afterstate/kit";
import { daysAgo } from "./rules/index.ts";
import {
  type Card,
  type Customer,
  cards,
  customers,
  type Payee,
  payees,
  type Transaction,
  type Transfer,
  transactions,
  transfers,
} from "./tables.ts";

/** No request names these merchants, so everyday records can't change a task's answer. */
const EVERYDAY_MERCHANTS = [
  "Kettle & Crumb",
  "Greenbarrow Market",
  "Tram Pass",
  "Pellam Pharmacy",
  "Noodle Loft",
  "Fuelstop 24",
];
const BILLERS = ["Coldwater Utilities", "Brightwell Lettings", "Fernhollow Gym", "Lantern Broadband", "Kiln Daycare"];
const PLAN_FEE = { standard: 2, plus: 6, premier: 14 };
const RECENT_DATES = Array.from({ length: 75 }, (_, days) => daysAgo(days + 1));

type Save = <R extends object>(table: TableRef<R>, row: R) => void;

/**
 * Invents a customer and their everyday records. The base state and the tasks both use it, so that an agent can't tell
 * a task's rows from the others.
 */
export class Account {
  readonly customer: Customer;
  /** The card that a request is about. The customer has at least one more. */
  readonly card: Card;
  readonly otherCard: Card;
  readonly biller: Payee;
  private readonly lastFours = new Set<string>();

  constructor(
    private readonly random: Random,
    private readonly save: Save,
    given: Partial<Customer> = {},
  ) {
    this.customer = this.add(customers, {
      ...inventPerson(random, given.name),
      plan: random.pick(["standard", "plus", "premier"]),
      id_level: random.chance(0.3) ? "basic" : "full",
      opening_balance: this.amount(16_000, 30_000),
      ...given,
    });
    this.card = this.addCard();
    this.otherCard = this.addCard();
    this.biller = this.addPayee(random.pick(BILLERS));
    this.addTransfer(this.biller, this.amount(30, 400), random.pick(RECENT_DATES));
    this.addTransaction("Payroll", this.amount(1400, 4200), { kind: "deposit", card_id: null });
    const planFee = { kind: "fee", fee_type: "plan", card_id: null, date: "2026-10-01" } as const;
    this.addTransaction("Monthly plan fee", PLAN_FEE[this.customer.plan], planFee);
    this.addTransaction("Cash machine", 20 * random.int(1, 5), { kind: "withdrawal" });
    for (let count = random.int(3, 6); count > 0; count--) {
      const card_id = random.pick([this.card, this.otherCard]).id;
      this.addTransaction(random.pick(EVERYDAY_MERCHANTS), this.amount(3, 90), { card_id });
    }
  }

  /** Draws an amount in dollars and cents between `min` and `max` dollars. */
  amount(min: number, max: number): number {
    return this.random.int(min * 100, max * 100) / 100;
  }

  add<R extends { id: string }>(table: TableRef<R>, fields: Omit<R, "id">): R {
    const row = { id: `${table.idPrefix}-${this.random.code(7)}`, ...fields } as R;
    this.save(table, row);
    return row;
  }

  addCard(given: Partial<Card> = {}): Card {
    const last_four = String(this.random.int(1000, 9999));
    if (this.lastFours.has(last_four)) return this.addCard(given);
    this.lastFours.add(last_four);
    return this.add(cards, {
      customer_id: this.customer.id,
      last_four,
      status: "active",
      frozen_by: null,
      closed_reason: null,
      spending_limit: 100 * this.random.int(7, 10),
      atm_limit: 50 * this.random.int(2, 4),
      ...given,
    });
  }

  addTransaction(description: string, amount: number, given: Partial<Transaction> = {}): Transaction {
    return this.add(transactions, {
      customer_id: this.customer.id,
      card_id: this.card.id,
      date: this.random.pick(RECENT_DATES),
      time: `${this.random.int(10, 22)}:${this.random.int(10, 59)}`,
      kind: "purchase",
      description,
      amount,
      status: "posted",
      ...given,
    });
  }

  addPayee(name: string, given: Partial<Payee> = {}): Payee {
    const account_number = this.accountNumber();
    return this.add(payees, { customer_id: this.customer.id, name, account_number, status: "active", ...given });
  }

  addTransfer(payee: Payee, amount: number, date: string, status: Transfer["status"] = "sent"): Transfer {
    return this.add(transfers, { customer_id: this.customer.id, payee_id: payee.id, amount, date, status });
  }

  accountNumber(): string {
    return `${this.random.int(1, 9)}${this.random.digits(9)}`;
  }
}
