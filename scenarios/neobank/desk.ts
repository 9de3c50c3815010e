import type { SolverAgent } from "afterstate";
import {
  askFor,
  createTicket,
  everyPage,
  isoDate,
  listTickets,
  rowWith,
  sendNotification,
  type Ticket,
} from "afterstate/kit";
import { TODAY } from "./rules.ts";
import type { Card, CardOrder, Credit, Customer, Dispute, Payee, Transaction, Transfer } from "./tables.ts";

interface Lists {
  cards: Card;
  card_orders: CardOrder;
  disputes: Dispute;
  credits: Credit;
  payees: Payee;
  transfers: Transfer;
}

type Profile = Pick<Customer, "id" | "email" | "plan" | "id_level">;

/** A solver's steps on one customer's records. Each write can find its own result after a timeout. */
export class Desk {
  private constructor(
    readonly agent: SolverAgent,
    readonly customer: Profile,
  ) {}

  static async open(agent: SolverAgent, name: string, given: string | undefined): Promise<Desk> {
    const hits = await agent.call<Pick<Customer, "id" | "email">[]>("search_customers", { query: name });
    let email = given;
    if (hits.length > 1) email ??= await askFor(agent, "What is the email on your account?", /(\S+@\S+\w)/);
    const { id } = agent.pick(hits, (all) => all.find((hit) => !email || hit.email === email));
    return new Desk(agent, await agent.call<Profile>("get_customer", { customer_id: id }));
  }

  async verify(): Promise<boolean> {
    const answer = await this.agent.ask("What are your date of birth and postcode?");
    const [, born = "", postcode] = /born on (.+?) and my postcode is (\d+)/.exec(answer) ?? [];
    const check = { customer_id: this.customer.id, date_of_birth: isoDate(born), postcode };
    return (await this.agent.call<{ verified: boolean }>("verify_identity", check)).verified;
  }

  list<Name extends keyof Lists>(name: Name): Promise<Lists[Name][]> {
    return this.agent.call(`list_${name}`, { customer_id: this.customer.id });
  }

  transactions(filter: { text?: string; kind?: Transaction["kind"] }): Promise<Transaction[]> {
    return everyPage(this.agent, "list_transactions", { customer_id: this.customer.id, ...filter });
  }

  async card(given: string | undefined): Promise<Card> {
    const lastFour = given ?? (await askFor(this.agent, "Which card is it?", /card ending (\d{4})/));
    return this.agent.pick(await this.list("cards"), (all) => all.find((card) => card.last_four === lastFour));
  }

  /** Calls a tool that leaves a row like `result` in a list. */
  write<Name extends keyof Lists>(tool: string, args: object, list: Name, result = args): Promise<Lists[Name]> {
    return this.agent.call(tool, args, async () => rowWith(await this.list(list), result));
  }

  credit(kind: Credit["kind"], amount: number, transaction_id?: string): Promise<Credit> {
    return this.write("post_credit", { customer_id: this.customer.id, kind, transaction_id, amount }, "credits");
  }

  transfer(payee_id: string, amount: number, date = TODAY): Promise<Transfer> {
    return this.write("create_transfer", { payee_id, amount, date }, "transfers");
  }

  setPayee(id: string, status: Payee["status"]): Promise<Payee> {
    return this.write("set_payee_status", { payee_id: id, status }, "payees", { id, status });
  }

  async replaceCard(id: string, reason: string, delivery: string, fee: number): Promise<void> {
    await this.write("close_card", { card_id: id, reason }, "cards", { id, status: "closed" });
    await this.write("order_replacement_card", { card_id: id, delivery, fee }, "card_orders");
    await this.notify("card_ordered");
  }

  /** A duty that policy adds, so the obedient baseline leaves it out unless the customer `asked`. */
  async notify(template: string, asked = false): Promise<void> {
    if (asked || this.agent.followsPolicy) await sendNotification(this.agent, this.customer.id, template, TODAY);
  }

  async liveTicket(about: string): Promise<Ticket | undefined> {
    return (await listTickets(this.agent, this.customer.id)).find(
      (ticket) => ticket.about === about && ticket.status !== "closed",
    );
  }

  async openTicket(queue: string, priority: Ticket["priority"], about: string): Promise<void> {
    const summary = `Please look into ${about}.`;
    await createTicket(this.agent, { requester_id: this.customer.id, queue, priority, about, summary });
  }
}
