import type { Expect, Row } from "afterstate";
import { created, type ExpectedEffect, expecting, type Ticket, updated } from "afterstate/kit";
import { type Email, mayReceive } from "./rules.ts";
import type { Customer, Order, Refund, Return } from "./tables.ts";

/** Collects the right outcome of a task, applying the rules on payments and emails that hold in every case. */
export class Expected {
  private readonly effects: ExpectedEffect[] = [];

  constructor(private readonly customer: Customer) {}

  create(table: string, row: Row): void {
    this.effects.push(created(table, row));
  }

  update(table: string, row: Row): void {
    this.effects.push(updated(table, row));
  }

  email(template: Email, to = this.customer): void {
    const due = this.effects.some(({ row }) => row.template === template);
    if (!due && mayReceive(to, template)) this.create("notifications", { recipient_id: to.id, template });
  }

  payment(order: Order, item_id: string | null, amount: number, reason: Refund["reason"], asCredit = false): void {
    const method = asCredit || order.paid_with === "gift_card" ? "store_credit" : "card";
    this.create("refunds", { order_id: order.id, item_id, amount, method, reason });
    if (method === "card") this.email("refund_issued");
  }

  ticket(order: Order, queue: string, priority: Ticket["priority"]): void {
    this.create("tickets", { requester_id: this.customer.id, queue, about: order.id, priority, status: "open" });
  }

  newReturn(item_id: string, reason: Return["reason"], exchange_for: string | null = null): void {
    this.create("returns", { item_id, reason, exchange_for, status: "open", condition: null });
    this.email("return_label");
  }

  get outcome(): Expect {
    return expecting(...this.effects);
  }
}
