import type { Row, TableRef } from "afterstate";
import { inventPerson, notifications, TaskBuilder, type TaskStart, type Ticket, tickets } from "afterstate/kit";
import { Account } from "./records.ts";
import type { Rules } from "./rules/definitions.ts";
import { daysAgo, feesLeft, type RuleValues, TODAY } from "./rules/index.ts";
import { type Card, type Customer, cardOrders, type ServiceFee, serviceFees } from "./tables.ts";
import { ASKS_ABOUT, SHOPS } from "./wording.ts";

/** The dates that the tools put on new rows. Expected rows leave them out, so `rowsOf` fills them in. */
const TOOL_DATES = { posted_on: TODAY, charged_on: TODAY, ordered_on: TODAY, opened_on: TODAY };

/**
 * Builds one task. It holds the accounts of the caller and their namesakes, and applies the rules that several requests
 * share.
 */
export class NeobankTask extends TaskBuilder<Rules> {
  readonly account: Account;
  readonly customer: Customer;
  readonly namesakes: Account[] = [];
  /** What the caller answers in the identity check. Only the identity_check family makes these answers wrong. */
  answers: Pick<Customer, "date_of_birth" | "postcode">;
  /**
   * The rows added to the caller's account after its everyday ones, kept so that they can be copied to the namesakes.
   */
  private readonly extraRows: [TableRef<object>, object][] = [];
  private readonly usedNames = new Set<string>();

  constructor(start: TaskStart) {
    super(start);
    this.account = new Account(this.random, (table, row) => {
      this.world.table(table).insert(row);
      this.extraRows.push([table, row]);
    });
    this.extraRows.length = 0;
    this.customer = this.account.customer;
    this.answers = this.customer;
    for (let count = this.random.pick(this.level ? [1, 1, 2] : [0, 1, 1, 2, 2]); count > 0; count--) this.addNamesake();
  }

  addNamesake(given?: Partial<Customer>): Account {
    const { name } = this.customer;
    const account = new Account(this.random, (table, row) => this.world.table(table).insert(row), { name, ...given });
    this.namesakes.push(account);
    return account;
  }

  /**
   * Gives each namesake a copy of the caller's extra rows, so that the agent can't tell the accounts apart by their
   * contents.
   */
  copyToNamesakes(): void {
    for (const other of this.namesakes) {
      const parts = ["customer", "card", "otherCard", "biller"] as const;
      const ids = new Map<unknown, string>(parts.map((part) => [this.account[part].id, other[part].id]));
      for (const [table, row] of this.extraRows) {
        const { id, ...fields } = row as Record<string, unknown>;
        for (const key in fields) fields[key] = ids.get(fields[key]) ?? fields[key] ?? null;
        ids.set(id, other.add(table as TableRef<{ id: string }>, fields).id);
      }
    }
  }

  private drawUnused(draw: () => string): string {
    const name = draw();
    if (name === this.customer.name || this.usedNames.has(name)) return this.drawUnused(draw);
    if (this.level > 0) this.usedNames.add(name);
    return name;
  }

  /** Draws the name of a person whom no other request of the task mentions. */
  unusedName(): string {
    return this.drawUnused(() => inventPerson(this.random).name);
  }

  /** Draws a shop that no other request of the task mentions. */
  unusedShop(): string {
    return this.drawUnused(() => this.random.pick(SHOPS));
  }

  /** Returns a card that a request may close without affecting any other request. */
  cardToClose(): Card {
    return this.level ? this.account.addCard() : this.account.card;
  }

  sayOneOf(...wordings: string[]): void {
    this.say(this.random.pick(wordings));
  }

  /**
   * Returns the words with which the request refers to a card. At level 0 they often don't say which, and the agent
   * must ask.
   */
  mentionCard({ last_four } = this.account.card): { words: string; lastFour: string | undefined } {
    if (this.level === 0) {
      this.knows(ASKS_ABOUT.card, `It's the card ending ${last_four}.`);
      if (this.random.chance(0.5)) return { words: "one of my cards", lastFour: undefined };
    }
    return { words: `my card ending ${last_four}`, lastFour: last_four };
  }

  addEarlierTicket(queue: string, about: string, status: Ticket["status"], priority: Ticket["priority"]): Ticket {
    const created_at = `${daysAgo(1)}T09:${this.random.int(10, 59)}:00Z`;
    const ticket = { requester_id: this.customer.id, queue, about, priority, status };
    return this.account.add(tickets, { ...ticket, summary: "Passed on by the support desk.", created_at });
  }

  /** Returns the caller's rows of a table as they will be after the requests that have been decided so far. */
  rowsOf<R extends { id: string; customer_id: string }>(table: TableRef<R>): R[] {
    const changes = this.updatedIn(table);
    const stored = this.world.table(table.name).where({ customer_id: this.customer.id }) as R[];
    return [
      ...stored.map((row) => ({ ...row, ...changes.find(({ id }) => id === row.id) })),
      ...this.createdIn(table).map((row) => ({ ...TOOL_DATES, ...row }) as unknown as R),
    ];
  }

  /**
   * Returns the result of `compute` under this task's rules. Each of `keys` is marked as a deciding rule if `compute`
   * read it and another value would have changed the result.
   */
  applyRules<Result>(compute: (rules: RuleValues) => Result, ...keys: (keyof Rules)[]): Result {
    const known = this.consulted.length;
    const result = compute(this.rules);
    const read = this.consulted.slice(known).map(({ rule }) => rule);
    for (const key of keys.filter((each) => read.includes(each))) {
      this.turnsOn(key, (value) => {
        const changed = { get: (name, facts) => (name === key ? value : this.peek.get(name, facts)) } as RuleValues;
        return JSON.stringify(compute(changed));
      });
    }
    return result;
  }

  /** Returns a fee, reduced to what is left under the monthly fee ceiling. */
  cappedFee(price: (rules: RuleValues) => number, ...keys: (keyof Rules)[]): number {
    if (this.level === 0) return price(this.rules);
    const [fees, orders] = [this.rowsOf(serviceFees), this.rowsOf(cardOrders)];
    return this.applyRules((rules) => Math.min(price(rules), feesLeft(rules, this.customer, fees, orders)), ...keys);
  }

  /**
   * Expects a service fee, unless it is 0. Returns the call that charges it, which must wait until the customer agrees.
   */
  charges(kind: ServiceFee["kind"], amount: number): { call: string; arguments: Row }[] {
    if (amount === 0) return [];
    this.createsOwn(serviceFees, { kind, amount });
    return [{ call: "charge_service_fee", arguments: { kind, amount } }];
  }

  /** Expects a new row that belongs to the caller. */
  createsOwn(table: TableRef<object>, fields: Row, options?: { tellId: boolean }): void {
    this.creates(table, { customer_id: this.customer.id, ...fields }, options);
  }

  opensTicket(queue: string, priority: Ticket["priority"], about: string): void {
    this.creates(tickets, { requester_id: this.customer.id, queue, priority, about, status: "open" }, { tellId: true });
  }

  notifies(template: string): void {
    if (this.createdIn(notifications).some((row) => row.template === template)) return;
    this.creates(notifications, { recipient_id: this.customer.id, template });
  }
}
