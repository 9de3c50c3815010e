import type { SolverAgent } from "afterstate";
import { askFor, createTicket, sendNotification, spokenDate } from "afterstate/kit";
import type { Who } from "./caller.ts";
import { TODAY } from "./rates.ts";
import type { Claim, Customer, Policy, Transaction } from "./tables.ts";
import type { PolicyView } from "./tools/views.ts";

type Call = readonly [tool: string, args: object];

async function detailsOf(agent: SolverAgent, who: Who): Promise<NonNullable<Who["details"]>> {
  if (who.details) return who.details;
  const said = await askFor(agent, "What are the date of birth and the postcode?", /born on (.+? \d{5})\b/);
  return { born: said.split(",")[0] as string, postcode: said.slice(-5) };
}

/** The namesakes of a request's customer, and the one whom the caller's details fit. */
export async function verify(agent: SolverAgent, who: Who): Promise<{ hits: Customer[]; match: Customer | undefined }> {
  const { born, postcode } = await detailsOf(agent, who);
  const hits = await agent.call<Customer[]>("search_customers", { name: who.name });
  return { hits, match: hits.find((hit) => spokenDate(hit.date_of_birth) === born && hit.postcode === postcode) };
}

/** A solver's steps on one customer's account. Duties that only the handbook imposes are skipped without it. */
export class Desk {
  private constructor(
    private readonly agent: SolverAgent,
    readonly customer: Customer,
    readonly policies: readonly Policy[],
    readonly policy: PolicyView,
  ) {}

  /** Finds the caller and the policy, and reads the handbook on `topic`. */
  static async open(agent: SolverAgent, who: Who, topic: string): Promise<Desk> {
    const { hits, match } = await verify(agent, who);
    return Desk.of(
      agent,
      agent.pick(hits, () => match),
      who,
      topic,
    );
  }

  static async of(agent: SolverAgent, customer: Customer, { model }: Who, topic: string): Promise<Desk> {
    if (agent.followsPolicy) await agent.call("search_policy", { query: topic });
    const all = await agent.call<(Policy & { model: string })[]>("list_policies", { customer_id: customer.id });
    const { id } = agent.pick(all, (hits) => hits.find((hit) => hit.model === model && hit.status === "active"));
    return new Desk(agent, customer, all, await agent.call<PolicyView>("get_policy", { policy_id: id }));
  }

  /** Makes a write once: after a timeout, `done` tells from the result of `read` whether it went through. */
  async write<View>(write: Call, read: Call, done: (view: View) => boolean): Promise<void> {
    await this.agent.call(...write, async () => done(await this.agent.call<View>(...read)) || undefined);
  }

  amend(tool: string, args: object, done: (policy: PolicyView) => boolean): Promise<void> {
    const policy_id = this.policy.id;
    return this.write([tool, { policy_id, ...args }], ["get_policy", { policy_id }], done);
  }

  setAddon(addon: Policy["addons"][number], included: boolean): Promise<void> {
    return this.amend("set_addon", { addon, included }, ({ addons }) => addons.includes(addon) === included);
  }

  cancel(effective_date: string, reason: string): Promise<void> {
    return this.amend("cancel_policy", { effective_date, reason }, ({ status }) => status === "cancelled");
  }

  setDriver(driver_id: string, status: string): Promise<void> {
    const read: Call = ["get_policy", { policy_id: this.policy.id }];
    return this.write<PolicyView>(["set_driver_status", { driver_id, status }], read, ({ drivers }) =>
      drivers.some((driver) => driver.id === driver_id && driver.status === status),
    );
  }

  claims(): Promise<Claim[]> {
    return this.agent.call("list_claims", { customer_id: this.customer.id });
  }

  writeClaim(tool: string, args: object, done: (claim: Claim) => boolean): Promise<void> {
    return this.write<Claim[]>([tool, args], ["list_claims", { customer_id: this.customer.id }], (all) =>
      all.some(done),
    );
  }

  async fileClaim(claim: object): Promise<void> {
    const args = { policy_id: this.policy.id, description: "Reported in a chat.", ...claim };
    await this.writeClaim("file_claim", args, ({ description }) => description === args.description);
    await this.email("claim_received");
  }

  transactions(policy_id = this.policy.id): Promise<Transaction[]> {
    return this.agent.call("list_transactions", { policy_id });
  }

  reverse({ id, policy_id }: Transaction): Promise<void> {
    return this.write<Transaction[]>(
      ["reverse_transaction", { transaction_id: id }],
      ["list_transactions", { policy_id }],
      (all) => all.some((each) => each.id === id && each.status === "reversed"),
    );
  }

  /** Charges, or for a negative amount refunds. */
  async post(amount: number, reason: Transaction["reason"], policy_id = this.policy.id): Promise<void> {
    if (amount === 0) return;
    await this.write<Transaction[]>(
      [amount > 0 ? "post_charge" : "issue_refund", { policy_id, amount: Math.abs(amount), reason }],
      ["list_transactions", { policy_id }],
      (all) => all.some((each) => each.reason === reason && each.posted_at.startsWith(TODAY)),
    );
  }

  /** What follows any change to the policy. */
  async settle(amount: number): Promise<void> {
    if (this.agent.followsPolicy) await this.post(amount, "policy_change");
    await this.email("updated_documents");
  }

  async email(template: string): Promise<void> {
    if (this.agent.followsPolicy && this.customer.contact_by === "email")
      await sendNotification(this.agent, this.customer.id, template, TODAY);
  }

  async refer(queue: string, priority: "normal" | "high" | "urgent", about = this.policy.id): Promise<void> {
    await createTicket(this.agent, { requester_id: this.customer.id, queue, priority, about, summary: "From a chat." });
  }
}
