// The listing and the balance calculation that several tools share.

import { defineTool, type TableRef, type Tool, type World, z } from "afterstate";
import { roundMoney } from "afterstate/kit";
import { sumOf } from "../rules/index.ts";
import { cardOrders, credits, customers, serviceFees, transactions, transfers } from "../tables.ts";

export const customer_id = z.string().describe("The customer's id, from search_customers.");

/** Sorts rows latest first. Random ids break ties, so the order doesn't reveal which rows the task added. */
export function latestFirst<R extends { id: string }>(rows: R[], dateOf: (row: R) => string = () => ""): R[] {
  return rows.sort((a, b) => (dateOf(a) + a.id < dateOf(b) + b.id ? 1 : -1));
}

/** Makes a tool that lists one customer's rows of a table. */
export function listTool<R extends { id: string; customer_id: string }>(
  table: TableRef<R>,
  description: string,
  dateOf?: (row: R) => string,
): Tool {
  return defineTool({
    name: `list_${table.name}`,
    description,
    input: z.object({ customer_id }),
    readOnly: true,
    run({ customer_id }, { world }) {
      world.table(customers).require(customer_id);
      return latestFirst(world.table(table.name).where({ customer_id }) as R[], dateOf);
    },
  });
}

/**
 * The balance is computed on each read and never stored, so that one mistake is graded as one wrong record, not two.
 */
export function balanceOf(world: World, customer_id: string): number {
  const ledger = world.table(transactions).where({ customer_id });
  const incoming = ledger.filter(({ kind }) => kind === "deposit" || kind === "refund");
  const orders = world.table(cardOrders).where({ customer_id });
  const moneyIn = sumOf([...incoming, ...world.table(credits).where({ customer_id })]);
  const moneyOut = sumOf([
    ...ledger.filter((each) => !incoming.includes(each)),
    ...world.table(transfers).where({ customer_id, status: "sent" }),
    ...world.table(serviceFees).where({ customer_id }),
    ...orders.map(({ fee }) => ({ amount: fee })),
  ]);
  return roundMoney(world.table(customers).require(customer_id).opening_balance + moneyIn - moneyOut);
}
