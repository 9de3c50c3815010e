import {
  createTicket,
  dollars,
  roundMoney,
  type SolverStart,
  SolverSteps,
  sendNotification,
  type Ticket,
} from "afterstate/kit";
import type { Rules } from "./rules/definitions.ts";
import { type Car, caseOf, goodwillLeft, type Quote, TODAY } from "./rules/index.ts";
import type { Claim, Customer, Policy, Transaction } from "./tables.ts";
import type { PolicyView } from "./tools/shared.ts";

export type ListedPolicy = Policy & { readonly model: string };

export interface FoundCar extends Car {
  readonly policy: PolicyView;
}

/**
 * The steps that the solvers share once the customer is identified. After a timeout, each write checks whether it went
 * through.
 */
export class InsuranceSteps extends SolverSteps<Rules> {
  /**
   * The ids of the transactions posted so far. After a timeout, one of them must not be taken for a new one of the same
   * amount.
   */
  private readonly posted = new Set<string>();
  /** The fees charged, goodwill given and settlements paid so far in this conversation. */
  readonly totals = { fees: 0, goodwill: 0, settlements: 0 };
  private readonly emails = new Map<string, "due" | "sent">();
  private transactionList: Transaction[] | undefined;

  constructor(
    start: SolverStart,
    readonly customer: Customer,
    /** The customer's policies as they were when the conversation began. */
    readonly policies: readonly ListedPolicy[],
    /** Whether the birth date and postcode that the caller gave match the customer's. */
    readonly verified: boolean,
  ) {
    super(start);
  }

  /**
   * Reads one section of the policy, by its title. Only level 0 needs this: at other levels the kit finds the
   * documents.
   */
  async readPolicySection(section: string): Promise<void> {
    if (this.level === 0 && this.agent.followsPolicy) await this.agent.call("search_policy", { query: section });
  }

  /** Reads the request's section of the policy, then finds the customer's car of this model and its active policy. */
  async findCar(model: string, section: string): Promise<FoundCar> {
    await this.readPolicySection(section);
    if (this.level >= 4) this.consult("cases");
    const matches = (hit: ListedPolicy): boolean => hit.model === model && hit.status === "active";
    const policy = await this.policy(this.agent.pick(this.policies, (hits) => hits.find(matches)).id);
    return { policy, vehicle: policy.vehicle, facts: caseOf(this.customer, policy, model) };
  }

  /** Asks a question, and returns the first group of `pattern` in the part of the answer that is about this car. */
  async askAbout({ vehicle: { model } }: Car, question: string, pattern: RegExp): Promise<string> {
    const answer = await this.agent.ask(question);
    const own = answer.split("About the ").filter((part) => this.level === 0 || part.startsWith(model));
    const found = pattern.exec(own.join(" "))?.[1];
    if (found === undefined) throw new Error(`"${answer}" doesn't answer "${question}" for the ${model}.`);
    return found;
  }

  /**
   * Calls a tool that changes a policy. After a timeout, `done` looks at the policy to see whether the call went
   * through.
   */
  async write({ policy }: Car, tool: string, args: object, done: (now: PolicyView) => boolean): Promise<void> {
    await this.agent.call(tool, args, async () => done(await this.policy(policy.id)) || undefined);
  }

  updatePolicy(car: Car, tool: string, args: object, done: (now: PolicyView) => boolean): Promise<void> {
    return this.write(car, tool, { policy_id: car.policy.id, ...args }, done);
  }

  setAddon(car: Car, addon: Policy["addons"][number], included: boolean): Promise<void> {
    return this.updatePolicy(
      car,
      "set_addon",
      { addon, included },
      ({ addons }) => addons.includes(addon) === included,
    );
  }

  setDriver(car: Car, driver_id: string, status: string): Promise<void> {
    return this.write(car, "set_driver_status", { driver_id, status }, ({ drivers }) =>
      drivers.some((driver) => driver.id === driver_id && driver.status === status),
    );
  }

  cancel(car: Car, effective_date: string, reason: string): Promise<void> {
    return this.updatePolicy(car, "cancel_policy", { effective_date, reason }, ({ status }) => status === "cancelled");
  }

  claims(): Promise<Claim[]> {
    return this.agent.call("list_claims", { customer_id: this.customer.id });
  }

  writeClaim(tool: string, args: object, done: (claim: Claim) => boolean): Promise<Claim> {
    return this.agent.call(tool, args, async () => (await this.claims()).find(done));
  }

  transactions(policy_id: string): Promise<Transaction[]> {
    return this.agent.call("list_transactions", { policy_id });
  }

  /** Returns the transactions of all the customer's policies. They are read only once, before any goodwill is given. */
  async allTransactions(): Promise<Transaction[]> {
    if (this.transactionList) return this.transactionList;
    const all: Transaction[] = [];
    for (const { id } of this.policies) all.push(...(await this.transactions(id)));
    this.transactionList = all;
    return all;
  }

  async reverse({ id, policy_id, amount }: Transaction, what: string): Promise<void> {
    await this.agent.call("reverse_transaction", { transaction_id: id }, async () =>
      (await this.transactions(policy_id)).find((each) => each.id === id && each.status === "reversed"),
    );
    this.report(`I've reversed ${what} of ${dollars(amount)} (${id}).`);
  }

  /** Posts a charge, or a refund if the amount is negative, and returns the transaction's id. */
  async post(policy_id: string, signed: number, reason: Transaction["reason"]): Promise<string> {
    const amount = Math.abs(signed);
    const matches = (each: Transaction): boolean =>
      each.reason === reason && each.amount === amount && each.posted_at.startsWith(TODAY) && !this.posted.has(each.id);
    const { id } = await this.agent.call<Transaction>(
      signed > 0 ? "post_charge" : "issue_refund",
      { policy_id, amount, reason },
      async () => (await this.transactions(policy_id)).find(matches),
    );
    this.posted.add(id);
    return id;
  }

  /**
   * Quotes the price of `what` and returns the customer's answer. If the price is 0, it asks nothing and returns "".
   */
  async quote(what: string, { amount }: Quote): Promise<string> {
    if (amount === 0) return "";
    const sum = dollars(Math.abs(amount));
    return this.propose(`${what} would mean a ${amount > 0 ? "charge" : "refund"} of ${sum}. Shall I go ahead?`);
  }

  /** Returns whether the customer dropped the request in their answer to a quote. If so, the reply confirms it. */
  wasDeclined({ policy }: Car, answer: string): boolean {
    if (answer.includes("too much")) this.report(`As you wished, I've left policy ${policy.id} as it is.`);
    return answer.includes("too much");
  }

  async postQuote(
    { policy }: Car,
    { amount, fee }: Quote,
    reason: Transaction["reason"] = "policy_change",
  ): Promise<void> {
    if (!this.agent.followsPolicy && reason === "policy_change") return;
    this.totals.fees = roundMoney(this.totals.fees + fee);
    if (amount === 0) return this.report(`There is nothing to charge or refund on policy ${policy.id}.`);
    const id = await this.post(policy.id, amount, reason);
    this.report(`I've ${amount > 0 ? "charged" : "refunded"} ${dollars(Math.abs(amount))} for that (${id}).`);
  }

  /** Refunds as much of what is `due` as the goodwill allowance still covers. */
  async giveGoodwill({ policy, facts }: Car, due: number, what: string): Promise<void> {
    const history = this.level ? await this.allTransactions() : [];
    const amount = Math.min(due, goodwillLeft(this.rules, facts, history, this.totals.goodwill));
    if (amount < due) this.report(`Your goodwill allowance leaves ${amount ? "only so much" : "nothing"} for ${what}.`);
    if (amount === 0) return;
    this.totals.goodwill += amount;
    this.report(`I've refunded ${dollars(amount)} for ${what} (${await this.post(policy.id, -amount, "goodwill")}).`);
  }

  refuse(why: string): void {
    this.queueNotification("request_declined");
    this.report(why);
  }

  async openTicket(queue: string, priority: Ticket["priority"], about: string, why: string): Promise<void> {
    this.consult("tickets");
    const { id } = await createTicket(this.agent, {
      requester_id: this.customer.id,
      queue,
      priority,
      about,
      summary: why,
    });
    this.report(`${why} I've passed this to our ${queue.replace("_", " ")} team, under ticket ${id}.`);
  }

  referToUnderwriting({ policy, facts }: Car, why: string): Promise<void> {
    return this.openTicket("underwriting", this.rules.get("underwritingPriority", facts), policy.id, why);
  }

  /** Queues an email for `sendNotifications`, so that it is sent once even if several requests call for it. */
  queueNotification(template: string): void {
    this.consult("emails");
    if (!this.emails.has(template)) this.emails.set(template, "due");
  }

  async sendNotifications(): Promise<void> {
    if (!this.agent.followsPolicy || this.customer.contact_by !== "email") return;
    for (const [template, status] of this.emails) {
      if (status === "due") await sendNotification(this.agent, this.customer.id, template, TODAY);
      this.emails.set(template, "sent");
    }
  }

  private policy(policy_id: string): Promise<PolicyView> {
    return this.agent.call("get_policy", { policy_id });
  }
}
