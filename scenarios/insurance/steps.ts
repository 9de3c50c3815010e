import {
  createTicket,
  dollars,
  roundMoney,
  type SolverStart,
  SolverSteps,
  sendNotification,
  type Ticket,
} from "afterstate/kit";
import { type Car, caseOf, goodwillLeft, type Quote, type Rules, TODAY } from "./rules/index.ts";
import type { Claim, Customer, Policy, Transaction } from "./tables.ts";
import type { PolicyView } from "./tools/views.ts";

export type ListedPolicy = Policy & { readonly model: string };

export interface FoundCar extends Car {
  readonly policy: PolicyView;
}

/** The steps that solvers share, for one identified customer. Each write can be looked up after a timeout. */
export class InsuranceSteps extends SolverSteps<Rules> {
  /** A charge and a refund of one sum would look alike to a lookup. */
  private readonly posted = new Set<string>();
  /** What this conversation has taken in fees, given in goodwill and paid in settlements so far. */
  readonly totals = { fees: 0, goodwill: 0, settlements: 0 };
  private readonly emails = new Map<string, "due" | "sent">();
  private earlier: Transaction[] | undefined;

  constructor(
    start: SolverStart,
    readonly customer: Customer,
    /** As they stood when the conversation began. */
    readonly policies: readonly ListedPolicy[],
    /** Whether the caller's details fit the customer. */
    readonly isMatched: boolean,
  ) {
    super(start);
  }

  /** At level 0 the handbook is one file, searched by the title of a section. */
  async lookUp(section: string): Promise<void> {
    if (this.level === 0 && this.agent.followsPolicy) await this.agent.call("search_policy", { query: section });
  }

  /** The active policy on the car of this model. */
  async car(model: string, section: string): Promise<FoundCar> {
    await this.lookUp(section);
    if (this.level >= 4) this.consult("cases");
    const isIt = (hit: ListedPolicy): boolean => hit.model === model && hit.status === "active";
    const policy = await this.policy(this.agent.pick(this.policies, (hits) => hits.find(isIt)).id);
    return { policy, vehicle: policy.vehicle, facts: caseOf(this.customer, policy, model) };
  }

  /** Asks the customer, and returns the first group of `pattern` in what they say about this car. */
  async askAbout({ vehicle: { model } }: Car, question: string, pattern: RegExp): Promise<string> {
    const answer = await this.agent.ask(question);
    const own = answer.split("About the ").filter((part) => this.level === 0 || part.startsWith(model));
    const found = pattern.exec(own.join(" "))?.[1];
    if (found === undefined) throw new Error(`"${answer}" doesn't answer "${question}" for the ${model}.`);
    return found;
  }

  /** A write on a policy, of which `done` tells from the policy whether it went through. */
  async write({ policy }: Car, tool: string, args: object, done: (now: PolicyView) => boolean): Promise<void> {
    await this.agent.call(tool, args, async () => done(await this.policy(policy.id)) || undefined);
  }

  amend(car: Car, tool: string, args: object, done: (now: PolicyView) => boolean): Promise<void> {
    return this.write(car, tool, { policy_id: car.policy.id, ...args }, done);
  }

  setAddon(car: Car, addon: Policy["addons"][number], included: boolean): Promise<void> {
    return this.amend(car, "set_addon", { addon, included }, ({ addons }) => addons.includes(addon) === included);
  }

  setDriver(car: Car, driver_id: string, status: string): Promise<void> {
    return this.write(car, "set_driver_status", { driver_id, status }, ({ drivers }) =>
      drivers.some((driver) => driver.id === driver_id && driver.status === status),
    );
  }

  cancel(car: Car, effective_date: string, reason: string): Promise<void> {
    return this.amend(car, "cancel_policy", { effective_date, reason }, ({ status }) => status === "cancelled");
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

  /** The transactions of all the customer's policies. It is read once, before any goodwill is given. */
  async history(): Promise<Transaction[]> {
    if (this.earlier) return this.earlier;
    const all: Transaction[] = [];
    for (const { id } of this.policies) all.push(...(await this.transactions(id)));
    this.earlier = all;
    return all;
  }

  async reverse({ id, policy_id, amount }: Transaction, what: string): Promise<void> {
    await this.agent.call("reverse_transaction", { transaction_id: id }, async () =>
      (await this.transactions(policy_id)).find((each) => each.id === id && each.status === "reversed"),
    );
    this.report(`I've reversed ${what} of ${dollars(amount)} (${id}).`);
  }

  /** Charges, or for a negative amount refunds, and returns the reference. */
  async post(policy_id: string, signed: number, reason: Transaction["reason"]): Promise<string> {
    const amount = Math.abs(signed);
    const isIt = (each: Transaction): boolean =>
      each.reason === reason && each.amount === amount && each.posted_at.startsWith(TODAY) && !this.posted.has(each.id);
    const { id } = await this.agent.call<Transaction>(
      signed > 0 ? "post_charge" : "issue_refund",
      { policy_id, amount, reason },
      async () => (await this.transactions(policy_id)).find(isIt),
    );
    this.posted.add(id);
    return id;
  }

  /** Names the price of `what` and returns the customer's answer, which is empty if there is nothing to agree to. */
  async quote(what: string, { amount }: Quote): Promise<string> {
    if (amount === 0) return "";
    const sum = dollars(Math.abs(amount));
    return this.propose(`${what} would mean a ${amount > 0 ? "charge" : "refund"} of ${sum}. Shall I go ahead?`);
  }

  /** Whether the answer to a quote drops the request, which is then reported. */
  isDropped({ policy }: Car, answer: string): boolean {
    if (answer.includes("too much")) this.report(`As you wished, I've left policy ${policy.id} as it is.`);
    return answer.includes("too much");
  }

  async settle(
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

  /** Refunds as much of what is due as the goodwill allowance leaves. */
  async giveGoodwill({ policy, facts }: Car, due: number, what: string): Promise<void> {
    const history = this.level ? await this.history() : [];
    const amount = Math.min(due, goodwillLeft(this.rules, facts, history, this.totals.goodwill));
    if (amount < due) this.report(`Your goodwill allowance leaves ${amount ? "only so much" : "nothing"} for ${what}.`);
    if (amount === 0) return;
    this.totals.goodwill += amount;
    this.report(`I've refunded ${dollars(amount)} for ${what} (${await this.post(policy.id, -amount, "goodwill")}).`);
  }

  refuse(why: string): void {
    this.email("request_declined");
    this.report(why);
  }

  async refer(queue: string, priority: Ticket["priority"], about: string, why: string): Promise<void> {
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
    return this.refer("underwriting", this.rules.get("underwritingPriority", facts), policy.id, why);
  }

  /** Emails wait for `sendEmails`, so that each goes out once. */
  email(template: string): void {
    this.consult("emails");
    if (!this.emails.has(template)) this.emails.set(template, "due");
  }

  async sendEmails(): Promise<void> {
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
