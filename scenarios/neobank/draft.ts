import type { Fact, GeneratedTask, GeneratorContext, Random, Row, TableRef, World } from "afterstate";
import {
  ASKS,
  created,
  type ExpectedEffect,
  expecting,
  inventPerson,
  notifications,
  spokenDate,
  type Ticket,
  tickets,
  updated,
} from "afterstate/kit";
import { Account } from "./account.ts";
import { daysAgo } from "./rules.ts";
import { type Customer, customers } from "./tables.ts";
import { ASKED, letter, whichPerson } from "./wording.ts";

export interface Params<Wish> {
  readonly name: string;
  readonly email: string | undefined;
  readonly wish: Wish;
}

/** A task being made: its caller's account, their words, what they know, and the records that policy calls for. */
export class Draft {
  readonly random: Random;
  readonly world: World;
  readonly account: Account;
  readonly customer: Customer;
  /** What the caller answers in the identity check. */
  secrets: Pick<Customer, "date_of_birth" | "postcode">;
  private readonly sentences: string[] = [];
  private readonly facts: Fact[] = [];
  private effects: ExpectedEffect[] = [];

  constructor({ random, world }: GeneratorContext) {
    this.random = random;
    this.world = world;
    this.account = this.openAccount();
    this.customer = this.account.customer;
    this.secrets = this.customer;
    for (let count = random.pick([0, 1, 1, 2, 2]); count > 0; count--) this.openAccount({ name: this.customer.name });
  }

  openAccount(given?: Partial<Customer>): Account {
    return new Account(this.random, (table, row) => this.world.table(table).insert(row), given);
  }

  stranger(): string {
    const { name } = inventPerson(this.random);
    return name === this.customer.name ? this.stranger() : name;
  }

  /** Adds one of these wordings to the request. */
  say(...wordings: string[]): void {
    this.sentences.push(this.random.pick(wordings));
  }

  knows(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say });
  }

  /** A fact that decides what the agent should do, so the customer never volunteers it. */
  keepsBack(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say, hidden: true });
  }

  /** How the request names the account's card. Often it doesn't, and the agent must ask. */
  mentionCard(): { words: string; lastFour: string | undefined } {
    const { last_four } = this.account.card;
    this.knows(ASKED.card, `It's the card ending ${last_four}.`);
    if (this.random.chance(0.5)) return { words: "one of my cards", lastFour: undefined };
    return { words: `my card ending ${last_four}`, lastFour: last_four };
  }

  earlierTicket(queue: string, about: string, status: Ticket["status"], priority: Ticket["priority"]): Ticket {
    const created_at = `${daysAgo(1)}T09:${this.random.int(10, 59)}:00Z`;
    const ticket = { requester_id: this.customer.id, queue, about, priority, status };
    return this.account.add(tickets, { ...ticket, summary: "Passed on by the support desk.", created_at });
  }

  /** Expects a new row of the caller's. */
  creates(table: TableRef<object>, fields: Row): void {
    this.effects.push(created(table.name, { customer_id: this.customer.id, ...fields }));
  }

  updates(table: TableRef<object>, id: string, fields: Row): void {
    this.effects.push(updated(table.name, { id, ...fields }));
  }

  opensTicket(queue: string, priority: Ticket["priority"], about: string): void {
    this.effects.push(
      created(tickets.name, { requester_id: this.customer.id, queue, priority, about, status: "open" }),
    );
  }

  notifies(template: string): void {
    if (this.effects.some(({ row }) => row.template === template)) return;
    this.effects.push(created(notifications.name, { recipient_id: this.customer.id, template }));
  }

  /** Drops everything expected so far. */
  refuse(): void {
    this.effects = [];
  }

  task<Wish>(wish: Wish): GeneratedTask<Params<Wish>> | undefined {
    const { random } = this;
    const { name, email, phone, street, city } = this.customer;
    if (this.world.table(customers).where({ email }).length > 1) return undefined;
    const givesEmail = random.chance(0.3);
    const intro = random.pick([`This is ${name}`, `My name is ${name}`, `I'm ${name}`]);
    const secrets = `I was born on ${spokenDate(this.secrets.date_of_birth)} and my postcode is ${this.secrets.postcode}.`;
    const facts = [
      { ask: ASKED.secrets, say: secrets },
      { ask: [...ASKED.who, ...whichPerson(name)], say: `I'm ${name}, and the email on my account is ${email}.` },
      ...this.facts,
      { ask: ASKS.phone, say: `My phone number is ${phone}.` },
      { ask: [...ASKS.address, "city", "town"], say: `I live at ${street}, ${city}, as on file.` },
    ];
    const context =
      `You are writing to your bank's support desk as ${name}. Give each of these only when asked, and never change ` +
      `it: ${facts.map(({ say }) => say).join(" ")} Accept what the bank's policy allows, and ask for nothing more.`;
    return {
      request: letter(random, givesEmail ? `${intro} (${email}).` : `${intro}.`, this.sentences),
      params: { name, email: givesEmail ? email : undefined, wish },
      expect: expecting(...this.effects),
      user: { context, facts },
    };
  }
}
