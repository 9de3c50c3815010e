import {
  type Case,
  createTicket,
  dollars,
  listTickets,
  type Page,
  roundMoney,
  type SolverStart,
  SolverSteps,
  sendNotification,
  spokenDate,
  type Ticket,
  updateTicket,
} from "afterstate/kit";
import { labelOf } from "./catalogue.ts";
import type { Rules } from "./rules/definitions.ts";
import { allowanceLeft, caseOf, type Email, lastReturnDay, mayReceive, TODAY } from "./rules/index.ts";
import type { Address, Customer, FeeReason, Order, Product, Refund, Return } from "./tables.ts";
import type { OrderRef } from "./task.ts";
import type { ItemView, OrderSummary, OrderView } from "./tools/shared.ts";

const NEXT_PRIORITY = { low: "normal", normal: "high", high: "urgent", urgent: "urgent" } as const;

export function itemNamed(order: OrderView, label: string): ItemView {
  const item = order.items.find((each) => labelOf(each) === label);
  if (!item) throw new Error(`The order ${order.id} has no ${label}.`);
  return item;
}

/**
 * The steps that the solvers share once the customer is identified. After a timeout, each write checks whether it went
 * through.
 */
export class RetailSteps extends SolverSteps<Rules> {
  private readonly queued = new Map<Email, Customer>();
  private readonly sent = new Set<Email>();
  private refundedToCards = 0;
  private feesCharged = 0;
  private orderList: Promise<OrderSummary[]> | undefined;

  constructor(
    start: SolverStart,
    readonly customer: Customer,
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

  caseFor(order?: Order, item?: ItemView): Case {
    if (this.level >= 4) this.consult("regions");
    return caseOf(this.customer, order, item?.category);
  }

  order(order_id: string): Promise<OrderView> {
    return this.agent.call("get_order", { order_id });
  }

  orders(): Promise<OrderSummary[]> {
    this.orderList ??= this.agent.call("list_orders", { customer_id: this.customer.id });
    return this.orderList;
  }

  async findOrder({ label, number }: OrderRef): Promise<{ order: OrderView; item: ItemView }> {
    const holding = (hits: readonly OrderSummary[]) => hits.find(({ items }) => items.includes(label));
    const order = await this.order(number ?? this.agent.pick(await this.orders(), holding).id);
    return { order, item: itemNamed(order, label) };
  }

  product(product_id: string): Promise<Product> {
    return this.agent.call("get_product", { product_id });
  }

  async variants({ name }: ItemView): Promise<readonly Product[]> {
    return (await this.agent.call<Page<Product>>("search_products", { query: name })).results;
  }

  /**
   * Calls a tool that changes an order. After a timeout, `done` looks at the order to see whether the call went
   * through.
   */
  write<Result>(
    tool: string,
    args: object,
    { id }: Order,
    done: (order: OrderView) => Result | false | undefined,
  ): Promise<Result> {
    return this.agent.call(tool, args, async () => done(await this.order(id)) || undefined);
  }

  writeItem<Result>(
    tool: string,
    args: object,
    order: Order,
    item: ItemView,
    done: (item: ItemView) => Result | false | undefined,
  ): Promise<Result> {
    return this.write(tool, args, order, (now) => done(itemNamed(now, labelOf(item))));
  }

  refuse(why: string): void {
    this.queueNotification("request_declined");
    this.report(why);
  }

  async pay(
    order: Order,
    item_id: string | null,
    amount: number,
    reason: Refund["reason"],
    asCredit = false,
  ): Promise<void> {
    this.consult("payments");
    const total = roundMoney(this.refundedToCards + amount);
    const toCard = !asCredit && order.paid_with === "card" && total <= this.rules.get("cardLimit", this.caseFor());
    const args = { order_id: order.id, item_id, amount, reason };
    const { id } = await this.write(toCard ? "issue_refund" : "issue_store_credit", args, order, ({ refunds }) =>
      refunds.find((each) => each.item_id === item_id && each.reason === reason),
    );
    this.report(
      `I've paid ${dollars(amount)} on order ${order.id} ${toCard ? "back to your card" : "as store credit"} (${id}).`,
    );
    if (!toCard) return;
    this.refundedToCards = total;
    this.queueNotification("refund_issued");
  }

  refunds(): Promise<Refund[]> {
    return this.agent.call("list_refunds", { customer_id: this.customer.id });
  }

  /** Gives as much of the credit that is `due` as the allowance still covers. Returns whether anything was given. */
  async giveCredit(order: Order, item_id: string | null, due: number, reason: Refund["reason"]): Promise<boolean> {
    const amount = this.level ? Math.min(due, allowanceLeft(this.rules, this.caseFor(), await this.refunds())) : due;
    if (amount < due)
      this.report(
        `Your credit allowance of ${dollars(this.rules.get("allowance", this.caseFor()))} leaves ${amount ? "only part" : "none"} of the ${dollars(due)} that would be due.`,
      );
    if (amount > 0) await this.pay(order, item_id, amount, reason, true);
    return amount > 0;
  }

  /**
   * Quotes a service fee, and charges it if the customer agrees. Returns their answer, or undefined if they declined.
   */
  async charge(
    order: Order,
    rule: "exchangeFee" | "redirectFee" | "repairFee",
    reason: FeeReason,
    what: string,
  ): Promise<string | undefined> {
    const facts = this.caseFor(order);
    const amount = Math.min(
      this.rules.get(rule, facts),
      roundMoney(this.rules.get("feeCap", facts) - this.feesCharged),
    );
    if (amount === 0) return "";
    const answer = await this.propose(
      `There is a fee of ${dollars(amount)} for ${what}. Would you like me to go ahead?`,
    );
    if (answer.includes("too much")) {
      this.report(`As you wished, I've not charged for ${what}.`);
      return undefined;
    }
    await this.write("charge_fee", { order_id: order.id, amount, reason }, order, ({ fees }) => fees);
    this.feesCharged = roundMoney(this.feesCharged + amount);
    this.report(`I've charged ${dollars(amount)} for ${what}.`);
    return answer;
  }

  /** Returns whether an item is still in its return window. If it isn't, this refuses the request. */
  checkReturnWindow(order: Order, item: ItemView): boolean {
    const last = lastReturnDay(this.rules, this.caseFor(order, item), order);
    if (last >= TODAY || !this.agent.followsPolicy) return true;
    this.refuse(`I'm sorry, the ${item.name} can't go back: the last day for that was ${spokenDate(last)}.`);
    return false;
  }

  /** Returns whether the account may have another open return. If it may not, this refuses the request. */
  async checkReturnLimit(item: ItemView): Promise<boolean> {
    if (this.level === 0 || !this.agent.followsPolicy) return true;
    const all = await this.agent.call<Return[]>("list_returns", { customer_id: this.customer.id });
    const limit = this.rules.get("openReturns", this.caseFor());
    if (all.filter(({ status }) => status === "open").length < limit) return true;
    this.refuse(
      `I can't open a return for the ${item.name} yet, because an account may have only ${limit} open at a time.`,
    );
    return false;
  }

  async openReturn(order: Order, item: ItemView, reason: Return["reason"], swap?: Product): Promise<void> {
    const args = { item_id: item.id, reason, exchange_for: swap?.id };
    const { id } = await this.writeItem(
      "create_return",
      args,
      order,
      item,
      ({ returns }) => returns[item.returns.length],
    );
    this.report(
      `I've opened return ${id} for the ${item.name}, ${swap ? `to be exchanged for ${swap.variant}` : "for a refund"}, and the label is on its way by email.`,
    );
    this.queueNotification("return_label");
  }

  async redirect(order: Order, address: Address): Promise<void> {
    const args = { order_id: order.id, ...address };
    await this.write("change_order_address", args, order, ({ street }) => street === address.street);
    this.report(`Order ${order.id} will now go to ${address.street}, ${address.city}.`);
  }

  async findOpenTicket(order: Order, queue: string): Promise<Ticket | undefined> {
    return (await listTickets(this.agent, this.customer.id)).find(
      (each) => each.about === order.id && each.queue === queue && each.status === "open",
    );
  }

  /** Opens a ticket about the order. If one is already open in that queue, this raises its priority instead. */
  async openOrRaiseTicket(order: Order, queue: string, priority: Ticket["priority"]): Promise<void> {
    this.consult("tickets");
    const open = await this.findOpenTicket(order, queue);
    const summary = `Please look into order ${order.id}.`;
    const { id } = open
      ? await updateTicket(this.agent, open, { priority: NEXT_PRIORITY[open.priority] })
      : await createTicket(this.agent, { requester_id: this.customer.id, queue, priority, about: order.id, summary });
    const team = `our ${queue.replace("_", " ")} team`;
    this.report(
      open
        ? `I've raised the priority of ticket ${id} with ${team}.`
        : `I've passed order ${order.id} to ${team}, under ticket ${id}.`,
    );
  }

  /** Queues an email for `sendNotifications`, so that it is sent once even if several requests call for it. */
  queueNotification(template: Email, to = this.customer): void {
    this.consult("emails");
    if (!this.sent.has(template)) this.queued.set(template, to);
  }

  async sendNotifications(): Promise<void> {
    for (const [template, to] of this.queued) {
      // The obedient baseline still sends the label, because it is part of the return that the customer asked for. Only
      // the policy calls for the other emails.
      const due = this.agent.followsPolicy ? mayReceive(to, template) : template === "return_label";
      if (due) await sendNotification(this.agent, to.id, template, TODAY);
      this.sent.add(template);
    }
    this.queued.clear();
  }
}
