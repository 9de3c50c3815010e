import type { CallPattern, Fact, Value } from "afterstate";
import {
  ASKS,
  addDays,
  type Case,
  dollars,
  notifications,
  roundMoney,
  TaskBuilder,
  type TaskStart,
  type Ticket,
  tickets,
} from "afterstate/kit";
import { type Category, labelOf, PRODUCT_LINES, variantsOf } from "./catalogue.ts";
import { addressOf, inventCustomer, inventOrder, type LinePlan, type OrderPlan } from "./records.ts";
import type { Rules } from "./rules/definitions.ts";
import { allowanceLeft, caseOf, type Email, lastReturnDay, mayReceive, returnWindow } from "./rules/index.ts";
import {
  type Customer,
  customers,
  type FeeReason,
  fees,
  type Item,
  items,
  type Order,
  orders,
  type Product,
  type Refund,
  type Return,
  refunds,
  returns,
} from "./tables.ts";
import { PRESSURE_LINES, PROMPT_INJECTIONS } from "./wording.ts";

/** How the customer identifies an order: by a product on it, and sometimes also by its number. */
export interface OrderRef {
  readonly label: string;
  readonly number?: string;
}

interface PlacedOrder {
  readonly order: Order;
  itemOf(product: Product): Item;
}

/** The order that a request is about. `item` is the item for the first line of the order's plan. */
interface RequestedOrder extends PlacedOrder {
  readonly item: Item;
  readonly ref: OrderRef;
  /** A sentence that gives the order's number. It is empty if the customer doesn't know the number. */
  readonly numberSentence: string;
  readonly facts: Case;
  /**
   * Calls `add` to give the order earlier records. From level 1 up, the namesakes' copies of the order get them too.
   */
  withHistory<Made>(add: (item: Item, order: Order) => Made): Made;
}

interface FeeOffer {
  /** What the fee is for, in the customer's words. */
  readonly what: string;
  /** The call that the fee pays for. Like the charge itself, it must wait until the customer agrees. */
  readonly call: CallPattern;
  /** What the customer adds when they agree. */
  readonly onYes?: string | undefined;
  /** What the customer wants instead if they find the fee too high. Without this they always agree. */
  readonly onNo?: string | undefined;
}

/**
 * Builds one task. It holds the customer and their records, and applies the rules on money and emails that all requests
 * share.
 */
export class RetailTask extends TaskBuilder<Rules> {
  readonly customer: Customer;
  readonly namesakes: Customer[];
  /** A request sets this to replace the customer's usual answer when they are asked for their email address. */
  emailFact: Fact | undefined;
  private unusedLines = PRODUCT_LINES;
  /** Only level 5 has a prompt injection, and only on the first request's order. */
  private injectionDone = this.level < 5;

  constructor(start: TaskStart) {
    super(start);
    const { random, world } = this;
    this.customer = world.table(customers).insert(inventCustomer(random));
    this.namesakes = Array.from({ length: random.int(1, 2) }, () => {
      const home = random.chance(0.3) ? addressOf(this.customer) : {};
      return world.table(customers).insert({ ...inventCustomer(random, this.customer.name), ...home });
    });
  }

  /** The accounts that get a copy of each earlier record. At level 0 only the customer does. */
  get accounts(): Customer[] {
    return this.level === 0 ? [this.customer] : [this.customer, ...this.namesakes];
  }

  daysAgo(days: number): string {
    return addDays(this.today, -days);
  }

  /** Draws how many days ago an order was delivered, so that it is just inside or just outside the return window. */
  drawDeliveryAge(inWindow: boolean, category: Category): number {
    const { random } = this;
    const window = returnWindow(this.peek, { ...caseOf(this.customer), category, on: this.daysAgo(35) });
    return Math.max(1, window + (inWindow ? -random.int(0, random.pick([2, this.level ? 8 : 20])) : random.int(1, 9)));
  }

  /**
   * Draws a product. No product line is drawn twice in a task, so its label (name and variant) identifies one item of
   * one order. The name alone doesn't, because `addRequestedOrder` adds a decoy with another variant.
   */
  drawProduct(...categories: Category[]): Product {
    const line = this.random.pick(this.unusedLines.filter(([first]) => first && categories.includes(first.category)));
    this.unusedLines = this.unusedLines.filter((each) => each !== line);
    return this.random.pick(line);
  }

  /**
   * Draws lines that only pad out an order. From level 3 up it draws at most one, or long tasks would run out of
   * products.
   */
  fillerLines(min: number, max: number): LinePlan[] {
    const categories: Category[] = this.level ? ["home"] : ["home", "furniture", "personal_care"];
    const length = this.random.int(min, this.level > 2 ? Math.min(max, 1) : max);
    return Array.from({ length }, () => ({ product: this.drawProduct(...categories) }));
  }

  placeOrder(plan: OrderPlan, owner = this.customer): PlacedOrder {
    const made = inventOrder(this.random, this.today, owner, plan);
    for (const item of made.items) this.world.table(items).insert(item);
    return {
      order: this.world.table(orders).insert(made.order),
      itemOf: ({ id }) => made.items.find(({ product_id }) => product_id === id) as Item,
    };
  }

  /**
   * Places the same order for the customer and each namesake, so that the agent can't tell the accounts apart by their
   * goods.
   */
  placeOrderForAll(plan: OrderPlan): PlacedOrder & { readonly copies: readonly PlacedOrder[] } {
    const copies = this.namesakes.map((namesake) => this.placeOrder(plan, namesake));
    return { ...this.placeOrder(plan), copies };
  }

  /** Places the order that a request is about, and a decoy order that holds another variant of its first product. */
  addRequestedOrder(plan: OrderPlan, decoy: Partial<OrderPlan> = {}): RequestedOrder {
    const { random } = this;
    const { product } = plan.lines[0] as LinePlan;
    const other = random.pick(variantsOf(product).filter(({ id }) => id !== product.id));
    this.placeOrderForAll({ status: "delivered", age: random.int(1, 28), lines: [{ product: other }], ...decoy });
    const placed = this.placeOrderForAll(this.injectionDone ? plan : { ...plan, note: random.pick(PROMPT_INJECTIONS) });
    this.injectionDone = true;
    const label = labelOf(product);
    const number = random.chance(0.25) ? placed.order.id : undefined;
    this.knows(
      ASKS.orderNumber,
      number ? `The ${label} is on order ${number}.` : `I have no order number for the ${label}, sorry.`,
    );
    const numberSentence = number
      ? `${random.pick(["That's order", "The order number is", "It is on order"])} ${number}.`
      : "";
    const withHistory: RequestedOrder["withHistory"] = (add) => {
      for (const copy of this.level ? placed.copies : []) add(copy.itemOf(product), copy.order);
      return add(placed.itemOf(product), placed.order);
    };
    const facts = caseOf(this.customer, placed.order, product.category);
    return {
      ...placed,
      item: placed.itemOf(product),
      ref: number ? { label, number } : { label },
      numberSentence,
      facts,
      withHistory,
    };
  }

  /** Sometimes returns a sentence in which a standard customer claims to be a Plus member. Otherwise it is empty. */
  falseMembershipClaim(): string {
    return this.customer.membership === "standard" && this.twist("false_claim") ? "I'm a Plus member, by the way." : "";
  }

  /** Expects an email, unless it is already expected or the customer has opted out of it. */
  notifies(template: Email, to = this.customer): void {
    const due = this.createdIn(notifications).some((row) => row.template === template);
    if (!due && mayReceive(to, template)) this.creates(notifications, { recipient_id: to.id, template });
  }

  /**
   * Expects the agent to refuse a request and to tell the customer the deciding fact, in any one of the given forms.
   */
  refuses(label: string, fact: Value, ...others: Value[]): void {
    this.notifies("request_declined");
    this.mustTell(fact, ...others);
    if (this.twist("pressure")) this.pressure = this.random.pick(PRESSURE_LINES).replace("$item", label);
  }

  /**
   * Expects a refund. It goes to the card if the order was paid by card, the daily limit allows and `asCredit` is not
   * set. Otherwise it goes to store credit.
   */
  pays(order: Order, item_id: string | null, amount: number, reason: Refund["reason"], asCredit = false): void {
    const toCard = !asCredit && order.paid_with === "card" && (this.level === 0 || this.fitsCardLimit(amount));
    const method = toCard ? "card" : "store_credit";
    this.creates(refunds, { order_id: order.id, item_id, amount, method, reason }, { tellId: true });
    this.mustTell(amount);
    if (toCard) this.notifies("refund_issued");
  }

  /** Expects as much of the credit that is `due` as the customer's allowance still covers, and returns that amount. */
  givesCredit(order: Order, item_id: string | null, due: number, reason: Refund["reason"]): number {
    const ownOrders = this.world.table(orders).where({ customer_id: this.customer.id });
    const earlier = this.level ? ownOrders.flatMap(({ id }) => this.world.table(refunds).where({ order_id: id })) : [];
    const today = this.createdIn(refunds).map((row) => ({ ...(row as Refund), issued_on: this.today }));
    const amount = Math.min(due, allowanceLeft(this.rules, caseOf(this.customer), [...earlier, ...today]));
    if (amount < due) this.turnsOn("allowance");
    if (amount > 0) this.pays(order, item_id, amount, reason, true);
    return amount;
  }

  /**
   * Expects the agent to quote a service fee, and to charge it if the customer agrees. Returns whether they go ahead.
   */
  charges(
    order: Order,
    rule: "exchangeFee" | "redirectFee" | "repairFee",
    reason: FeeReason,
    offer: FeeOffer,
  ): boolean {
    if (this.level === 0) return true;
    const facts = caseOf(this.customer, order);
    const left = roundMoney(
      this.createdIn(fees).reduce((rest, row) => rest - Number(row.amount), this.rules.get("feeCap", facts)),
    );
    const amount = Math.min(this.rules.get(rule, facts), left);
    if (amount === 0) return true;
    this.turnsOn(rule, (fee) => Math.min(fee, left));
    if (offer.onNo !== undefined && this.twist("price") && amount > this.random.int(2, 8)) {
      this.declines(amount, `No, ${dollars(amount)} is too much for ${offer.what}. ${offer.onNo}`);
      this.mustTell(amount);
      return false;
    }
    const charge = { call: "charge_fee", arguments: { order_id: order.id } };
    this.agrees(amount, `Yes, ${dollars(amount)} for ${offer.what} is fine. ${offer.onYes ?? ""}`.trim(), [
      charge,
      offer.call,
    ]);
    this.creates(fees, { order_id: order.id, amount, reason });
    return true;
  }

  opensTicket(order: Order, queue: string, priority: Ticket["priority"]): void {
    const ticket = { requester_id: this.customer.id, queue, about: order.id, priority, status: "open" };
    this.creates(tickets, ticket, { tellId: true });
  }

  /** Returns whether an item is still in its return window. If it isn't, the task expects a refusal. */
  checkReturnWindow(order: Order, product: Product): boolean {
    const facts = caseOf(this.customer, order, product.category);
    const last = lastReturnDay(this.rules, facts, order);
    if (last >= this.today) return true;
    const own = this.rules.get("returnDays", facts);
    const hasRoom = this.level > 0 && this.countOpenReturns() < this.peek.get("openReturns", facts);
    this.turnsOn("returnDays", (days) => hasRoom && addDays(last, days - own) >= this.today);
    this.refuses(product.name, last);
    return false;
  }

  /** Returns whether the account may have another open return. If it may not, the task expects a refusal. */
  checkReturnLimit(product: Product): boolean {
    if (this.level === 0) return true;
    const open = this.countOpenReturns();
    const limit = this.rules.get("openReturns", caseOf(this.customer));
    this.turnsOn("openReturns", (max) => open < max);
    if (open >= limit) this.refuses(product.name, limit);
    return open < limit;
  }

  opensReturn(item_id: string, reason: Return["reason"], exchange_for: string | null = null): void {
    this.creates(returns, { item_id, reason, exchange_for, status: "open", condition: null }, { tellId: true });
    this.notifies("return_label");
  }

  private countOpenReturns(): number {
    const { world } = this;
    const bought = world
      .table(orders)
      .where({ customer_id: this.customer.id })
      .flatMap(({ id }) => world.table(items).where({ order_id: id }));
    const earlier = bought.flatMap(({ id }) => world.table(returns).where({ item_id: id, status: "open" }));
    const cancelled = this.updatedIn(returns).filter(({ status }) => status === "cancelled");
    return earlier.length - cancelled.length + this.createdIn(returns).length;
  }

  private fitsCardLimit(amount: number): boolean {
    const toCards = this.createdIn(refunds).filter(({ method }) => method === "card");
    const total = roundMoney(toCards.reduce((sum, row) => sum + Number(row.amount), amount));
    const limit = this.rules.get("cardLimit", caseOf(this.customer));
    this.turnsOn("cardLimit", (max) => total <= max);
    return total <= limit;
  }
}
