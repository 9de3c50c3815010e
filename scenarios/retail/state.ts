// The base state: the rows that every task starts with, before it adds its own.

import { Random } from "afterstate";
import { addDays } from "afterstate/kit";
import { PRODUCT_LINES } from "./catalogue.ts";
import { inventCustomer, inventOrder } from "./records.ts";
import { TODAY } from "./rules/index.ts";
import type { Return } from "./tables.ts";

const random = new Random("retail/state");
const customers = Array.from({ length: 300 }, () => inventCustomer(random));

const placed = customers.flatMap((customer) =>
  Array.from({ length: random.int(1, 4) }, () => {
    const status = random.chance(0.8) ? "delivered" : random.pick(["processing", "packed", "shipped"]);
    const age = status === "delivered" ? random.int(1, random.pick([50, 800])) : random.int(1, 4);
    const lines = random
      .sample(PRODUCT_LINES, random.int(1, 3))
      .map((line) => ({ product: random.pick(line), final_sale: random.chance(0.1) }));
    return inventOrder(random, TODAY, customer, { status, age, lines });
  }),
);

const returns = placed.flatMap(({ order: { delivered_on }, items }): Return[] => {
  const item = random.pick(items);
  if (!delivered_on || delivered_on < addDays(TODAY, -30) || item.final_sale || random.chance(0.75)) return [];
  const pending = { exchange_for: null, status: "open", condition: null, opened_on: addDays(delivered_on, 1) } as const;
  return [{ id: `RT-${random.code(8)}`, item_id: item.id, reason: "changed_mind", ...pending }];
});

export default {
  customers,
  products: PRODUCT_LINES.flat(),
  orders: placed.map(({ order }) => order),
  items: placed.flatMap(({ items }) => items),
  returns,
};
