import type { Fact, GeneratorContext, Random, World } from "afterstate";
import { ASKS, addDays, type Ticket, tickets } from "afterstate/kit";
import { type Category, LINES, labelOf, variantsOf } from "./catalogue.ts";
import { Expected } from "./expected.ts";
import { addressOf, inventCustomer, inventOrder, type LinePlan, type OrderPlan } from "./invent.ts";
import { returnWindow } from "./rules.ts";
import { type Customer, customers, type Item, items, type Order, orders, type Product } from "./tables.ts";

/** How a request points at an order: by a product on it, and sometimes by its number. */
export interface OrderRef {
  readonly label: string;
  readonly number?: string;
}

export interface Placed {
  readonly order: Order;
  itemOf(product: Product): Item;
}

/** The order that a request is about, with the item of its plan's first line. */
export interface Subject extends Placed {
  readonly item: Item;
  readonly ref: OrderRef;
  /** A sentence that gives the order's number, or nothing. */
  readonly note: string;
}

/** A task in the making: its customer, their records, what they know, and the right outcome. */
export class Stage {
  readonly random: Random;
  readonly world: World;
  readonly today: string;
  readonly customer: Customer;
  readonly expected: Expected;
  readonly facts: Fact[] = [];
  private readonly namesakes: Customer[];
  private unused = LINES;

  constructor({ random, world, clock }: GeneratorContext) {
    this.random = random;
    this.world = world;
    this.today = clock.today;
    this.customer = world.table(customers).insert(inventCustomer(random));
    this.expected = new Expected(this.customer);
    this.namesakes = Array.from({ length: random.int(1, 2) }, () => {
      const home = random.chance(0.3) ? addressOf(this.customer) : {};
      return world.table(customers).insert({ ...inventCustomer(random, this.customer.name), ...home });
    });
  }

  /** False in the rare draw where an email address, or a name and phone number, fits two accounts. */
  get isIdentifiable(): boolean {
    const { name, email, phone } = this.customer;
    return [{ email }, { name, phone }].every((match) => this.world.table(customers).where(match).length === 1);
  }

  daysAgo(days: number): string {
    return addDays(this.today, -days);
  }

  /** Days since a delivery, close to the end of the customer's return window on the given side. */
  deliveryAge(inWindow: boolean): number {
    const { random } = this;
    return returnWindow(this.customer) + (inWindow ? -random.int(0, random.pick([2, 20])) : random.int(1, 9));
  }

  /** No product line is drawn twice, so a label names one item of one order. */
  product(...categories: Category[]): Product {
    const line = this.random.pick(this.unused.filter(([first]) => first && categories.includes(first.category)));
    this.unused = this.unused.filter((each) => each !== line);
    return this.random.pick(line);
  }

  /** Lines that only fill up an order. */
  extras(least: number, most: number): LinePlan[] {
    return Array.from({ length: this.random.int(least, most) }, () => ({
      product: this.product("home", "furniture", "personal_care"),
    }));
  }

  place(plan: OrderPlan, owner = this.customer): Placed {
    const made = inventOrder(this.random, this.today, owner, plan);
    for (const item of made.items) this.world.table(items).insert(item);
    return {
      order: this.world.table(orders).insert(made.order),
      itemOf: ({ id }) => made.items.find(({ product_id }) => product_id === id) as Item,
    };
  }

  /** An order that each namesake has too, so that the goods don't tell the accounts apart. */
  placeForAll(plan: OrderPlan): Placed {
    for (const namesake of this.namesakes) this.place(plan, namesake);
    return this.place(plan);
  }

  /** Places the order, and beside it one that holds another variant of its first product. */
  subject(plan: OrderPlan, lookAlike: Partial<OrderPlan> = {}): Subject {
    const { random } = this;
    const { product } = plan.lines[0] as LinePlan;
    const other = random.pick(variantsOf(product).filter(({ id }) => id !== product.id));
    this.placeForAll({ status: "delivered", age: random.int(1, 28), lines: [{ product: other }], ...lookAlike });
    const placed = this.placeForAll(plan);
    const label = labelOf(product);
    const number = random.chance(0.25) ? placed.order.id : undefined;
    const say = number ? `The ${label} is on order ${number}.` : `I have no order number for the ${label}, sorry.`;
    this.facts.push({ ask: ASKS.orderNumber, say });
    const note = number ? `${random.pick(["That's order", "The order number is", "It is on order"])} ${number}.` : "";
    return { ...placed, item: placed.itemOf(product), ref: number ? { label, number } : { label }, note };
  }

  earlierTicket(order: Order, queue: string, priority: Ticket["priority"], status: Ticket["status"]): Ticket {
    return this.world.table(tickets).insert({
      id: `TK-${this.random.code(8)}`,
      requester_id: order.customer_id,
      queue,
      about: order.id,
      priority,
      status,
      summary: "The customer asked where the parcel is.",
      created_at: `${this.daysAgo(1)}T${this.random.int(10, 17)}:${this.random.int(10, 59)}:00Z`,
    });
  }
}
