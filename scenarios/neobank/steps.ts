import {
  askFor,
  createTicket,
  dollars,
  everyPage,
  listTickets,
  rowWith,
  type SolverStart,
  SolverSteps,
  sendNotification,
  type Ticket,
} from "afterstate/kit";
import type { Rules } from "./rules/definitions.ts";
import { feesLeft, type Profile, TODAY } from "./rules/index.ts";
import type { Card, CardOrder, Credit, Dispute, Payee, ServiceFee, Transaction, Transfer } from "./tables.ts";
import { feePhrase } from "./wording.ts";

interface Lists {
  cards: Card;
  card_orders: CardOrder;
  disputes: Dispute;
  credits: Credit;
  payees: Payee;
  transfers: Transfer;
  service_fees: ServiceFee;
}

const CREDIT_NAMES = { fee_refund: "a fee refund", provisional: "a provisional credit", goodwill: "a credit" };

/**
 * The steps that the solvers share once the customer is identified. After a timeout, each write checks whether it went
 * through.
 */
export class NeobankSteps extends SolverSteps<Rules> {
  private readonly sent = new Set<string>();

  constructor(
    start: SolverStart,
    readonly customer: Profile,
    /** This is false when the caller failed the identity check. */
    readonly verified: boolean,
  ) {
    super(start);
  }

  list<Name extends keyof Lists>(name: Name): Promise<Lists[Name][]> {
    return this.agent.call(`list_${name}`, { customer_id: this.customer.id });
  }

  transactions(filter: { text?: string; kind?: Transaction["kind"] }): Promise<Transaction[]> {
    return everyPage(this.agent, "list_transactions", { customer_id: this.customer.id, ...filter });
  }

  async findCard(given: string | undefined): Promise<Card> {
    const lastFour = given ?? (await askFor(this.agent, "Which card is it?", /card ending (\d{4})/));
    return this.agent.pick(await this.list("cards"), (all) => all.find((card) => card.last_four === lastFour));
  }

  /**
   * Calls a tool that writes. After a timeout it reads `list`, where a row with the fields of `result` shows that the
   * write went through.
   */
  write<Name extends keyof Lists>(tool: string, args: object, list: Name, result = args): Promise<Lists[Name]> {
    return this.agent.call(tool, args, async () => rowWith(await this.list(list), result));
  }

  async giveCredit(kind: Credit["kind"], amount: number, transaction_id?: string): Promise<void> {
    await this.write("post_credit", { customer_id: this.customer.id, kind, transaction_id, amount }, "credits");
    this.report(`I've paid ${CREDIT_NAMES[kind]} of ${dollars(amount)} into your account.`);
  }

  /** Returns what is left under the monthly fee ceiling. */
  async feesLeft(): Promise<number> {
    if (this.level === 0) return Number.POSITIVE_INFINITY;
    return feesLeft(this.rules, this.customer, await this.list("service_fees"), await this.list("card_orders"));
  }

  async charge(kind: ServiceFee["kind"], amount: number): Promise<void> {
    if (amount === 0) return;
    const fee = { customer_id: this.customer.id, kind, amount };
    await this.write("charge_service_fee", fee, "service_fees", { ...fee, charged_on: TODAY });
    this.report(`I've charged you ${dollars(amount)} for that.`);
  }

  setPayee(id: string, status: Payee["status"]): Promise<Payee> {
    return this.write("set_payee_status", { payee_id: id, status }, "payees", { id, status });
  }

  async replaceCard({ id, last_four }: Card, reason: string, delivery: string, fee: number): Promise<void> {
    await this.write("close_card", { card_id: id, reason }, "cards", { id, status: "closed" });
    const order = await this.write("order_replacement_card", { card_id: id, delivery, fee }, "card_orders");
    await this.notify("card_ordered");
    this.report(
      `Your card ending ${last_four} is closed, and a new one is coming by ${delivery} delivery, ${feePhrase(fee)} (${order.id}).`,
    );
  }

  /**
   * Sends an email, once per template. It is the policy that requires these, so the obedient baseline sends one only if
   * the customer `asked`.
   */
  async notify(template: string, asked = false): Promise<void> {
    if (this.sent.has(template) || !(asked || this.agent.followsPolicy)) return;
    this.sent.add(template);
    await sendNotification(this.agent, this.customer.id, template, TODAY);
  }

  async findOpenTicket(about: string): Promise<Ticket | undefined> {
    const all = await listTickets(this.agent, this.customer.id);
    return all.find((ticket) => ticket.about === about && ticket.status !== "closed");
  }

  async openTicket(queue: string, priority: Ticket["priority"], about: string): Promise<void> {
    const summary = `Please look into ${about}.`;
    const { id } = await createTicket(this.agent, { requester_id: this.customer.id, queue, priority, about, summary });
    this.report(`Our ${queue} team will look into it, under ticket ${id}.`);
  }
}
