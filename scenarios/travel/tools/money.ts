import { defineTool, type ToolContext, z } from "afterstate";
import { amountSchema, LEVELS } from "afterstate/kit";
import {
  chargeKind,
  charges,
  credits,
  expenses,
  payer,
  paymentKind,
  paymentMethod,
  payments,
  travellers,
  trips,
} from "../tables.ts";
import { statementOf, traveller_id, trip_id } from "./shared.ts";

function withTodaysDate<Entry extends { trip_id: string }>(
  entry: Entry,
  { world, clock }: ToolContext,
): Entry & { date: string } {
  world.table(trips).require(entry.trip_id);
  return { ...entry, date: clock.today };
}

export const moneyTools = [
  defineTool({
    name: "get_statement",
    description: "Get all the charges, flight credits and payments on a traveller's trips.",
    input: z.object({ traveller_id }),
    readOnly: true,
    levels: LEVELS,
    run: ({ traveller_id }, { world }) => statementOf(world, world.table(travellers).require(traveller_id).id),
  }),
  defineTool({
    name: "post_charge",
    description: "Post a cost to a trip, or with the kind refund, money that comes back. It can't be undone.",
    input: z.object({ trip_id, kind: chargeKind, payer, amount: amountSchema }),
    levels: LEVELS,
    run: (input, context) => context.world.table(charges).create(withTodaysDate(input, context)),
  }),
  defineTool({
    name: "issue_flight_credit",
    description: "Give the traveller of a cancelled trip a flight credit. It can't be undone.",
    input: z.object({ trip_id, amount: amountSchema }),
    levels: LEVELS,
    run: (input, context) => context.world.table(credits).create(withTodaysDate(input, context)),
  }),
  defineTool({
    name: "pay_traveller",
    description: "Pay money to the traveller of a trip. It can't be undone.",
    input: z.object({ trip_id, kind: paymentKind, method: paymentMethod, amount: amountSchema }),
    levels: LEVELS,
    run: (input, context) => context.world.table(payments).create(withTodaysDate(input, context)),
  }),
  defineTool({
    name: "review_expense",
    description: "Approve or reject an expense. It pays nothing.",
    input: z.object({
      expense_id: z.string().describe("An id from get_trip."),
      status: z.enum(["approved", "rejected"]),
    }),
    levels: LEVELS,
    run: ({ expense_id, status }, { world }) => world.table(expenses).update(expense_id, { status }),
  }),
];
