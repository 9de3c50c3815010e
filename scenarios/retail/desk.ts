import type { SolverAgent } from "afterstate";
import {
  createTicket,
  daysBetween,
  listTickets,
  type Page,
  sendNotification,
  type Ticket,
  updateTicket,
} from "afterstate/kit";
import { labelOf } from "./catalogue.ts";
import { type Email, mayReceive, TODAY } from "./rules.ts";
import type { OrderRef } from "./stage.ts";
import type { Address, Customer, Order, Product, Refund, Return } from "./tables.ts";
import type { ItemView, OrderSummary, OrderView } from "./tools/views.ts";

const NEXT_PRIORITY = { low: "normal", normal: "high", high: "urgent", urgent: "urgent" } as const;

export const daysSince = (date: string): number => daysBetween(date, TODAY);

export function itemNamed(order: OrderView, label: string): ItemView {
  const item = order.items.find((each) => labelOf(each) === label);
  if (!item) throw new Error(`The order ${order.id} has no ${label}.`);
  return item;
}

/** The steps that solvers share, for one identified customer. Each write can be looked up after a timeout. */
export class Desk {
  private readonly emails = new Map<Email, Customer>();
  private listed: Promise<OrderSummary[]> | undefined;

  constructor(
    readonly agent: SolverAgent,
    readonly customer: Customer,
  ) {}

  order(order_id: string): Promise<OrderView> {
    return this.agent.call("get_order", { order_id });
  }

  orders(): Promise<OrderSummary[]> {
    this.listed ??= this.agent.call("list_orders", { customer_id: this.customer.id });
    return this.listed;
  }

  async find({ label, number }: OrderRef): Promise<{ order: OrderView; item: ItemView }> {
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

  /** A write on an order, whose effect `done` recognises there. */
  async write(tool: string, args: object, { id }: Order, done: (order: OrderView) => unknown): Promise<void> {
    await this.agent.call(tool, args, async () => done(await this.order(id)) || undefined);
  }

  writeItem(
    tool: string,
    args: object,
    order: Order,
    item: ItemView,
    done: (item: ItemView) => unknown,
  ): Promise<void> {
    return this.write(tool, args, order, (now) => done(itemNamed(now, labelOf(item))));
  }

  async pay(order: Order, item_id: string | null, amount: number, reason: Refund["reason"], asCredit = false) {
    const toCard = !asCredit && order.paid_with === "card";
    const args = { order_id: order.id, item_id, amount, reason };
    await this.write(toCard ? "issue_refund" : "issue_store_credit", args, order, ({ refunds }) =>
      refunds.some((each) => each.item_id === item_id && each.reason === reason),
    );
    if (toCard) this.email("refund_issued");
  }

  async openReturn(order: Order, item: ItemView, reason: Return["reason"], exchange_for?: string): Promise<void> {
    const args = { item_id: item.id, reason, exchange_for };
    await this.writeItem("create_return", args, order, item, ({ returns }) => returns.length > item.returns.length);
    this.email("return_label");
  }

  redirect(order: Order, address: Address): Promise<void> {
    const args = { order_id: order.id, ...address };
    return this.write("change_order_address", args, order, ({ street }) => street === address.street);
  }

  async openTicketOn(order: Order, queue: string): Promise<Ticket | undefined> {
    return (await listTickets(this.agent, this.customer.id)).find(
      (each) => each.about === order.id && each.queue === queue && each.status === "open",
    );
  }

  /** Opens a ticket, or raises the one that is open. */
  async escalate(order: Order, queue: string, priority: Ticket["priority"]): Promise<void> {
    const open = await this.openTicketOn(order, queue);

    const summary = `Please look into order ${order.id}.`;
    if (open) await updateTicket(this.agent, open, { priority: NEXT_PRIORITY[open.priority] });
    else await createTicket(this.agent, { requester_id: this.customer.id, queue, priority, about: order.id, summary });
  }

  /** Emails wait for `sendEmails`, so that each goes out once. */
  email(template: Email, to = this.customer): void {
    this.emails.set(template, to);
  }

  async sendEmails(): Promise<void> {
    for (const [template, to] of this.emails) {
      // A label is part of the return that the customer asked for. Only the policy calls for the others.
      const due = this.agent.followsPolicy ? mayReceive(to, template) : template === "return_label";
      if (due) await sendNotification(this.agent, to.id, template, TODAY);
    }
  }
}
