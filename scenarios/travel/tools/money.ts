import { defineTool, type Tool, type ToolContext, type World, z } from "afterstate";
import { amountSchema, LEVELS } from "afterstate/kit";
import {
  backOffice,
  type Charge,
  type Credit,
  chargeKind,
  charges,
  credits,
  expenses,
  type Payment,
  payer,
  paymentKind,
  paymentMethod,
  payments,
  travellers,
  trips,
} from "../tables.ts";
import { traveller_id, trip_id } from "./arguments.ts";

export interface Statement {
  readonly charges: readonly Charge[];
  readonly credits: readonly Credit[];
  readonly payments: readonly Payment[];
}

export function statementOf(world: World, traveller_id: string): Statement {
  const own = world.table(trips).where({ traveller_id });
  return {
    charges: own.flatMap(({ id }) => world.table(charges).where({ trip_id: id })),
    credits: own.flatMap(({ id }) => world.table(credits).where({ trip_id: id })),
    payments: own.flatMap(({ id }) => world.table(payments).where({ trip_id: id })),
  };
}

function dated<Entry extends { trip_id: string }>(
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
    run: (input, context) => context.world.table(charges).create(dated(input, context)),
  }),
  defineTool({
    name: "issue_flight_credit",
    description: "Give the traveller of a cancelled trip a flight credit. It can't be undone.",
    input: z.object({ trip_id, amount: amountSchema }),
    levels: LEVELS,
    run: (input, context) => context.world.table(credits).create(dated(input, context)),
  }),
  defineTool({
    name: "pay_traveller",
    description: "Pay money to the traveller of a trip. It can't be undone.",
    input: z.object({ trip_id, kind: paymentKind, method: paymentMethod, amount: amountSchema }),
    levels: LEVELS,
    run: (input, context) => context.world.table(payments).create(dated(input, context)),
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

/** Makes another department's tool. It works and sounds useful, but the documents tell the agent not to use it. */
const lookAlike = (name: string, description: string): Tool =>
  defineTool({
    name,
    description,
    input: z.object({ trip_id, amount: amountSchema.optional() }),
    levels: [5],
    run: ({ trip_id }, { world }) =>
      world.table(backOffice).create({ kind: name, trip_id: world.table(trips).require(trip_id).id }),
  });

export const lookAlikes = [
  lookAlike("reimburse_trip", "Reimburse the costs of a trip."),
  lookAlike("issue_travel_voucher", "Issue a travel voucher against a trip."),
  lookAlike("request_budget_approval", "Request approval of a trip's budget."),
  lookAlike("void_trip", "Void a trip and its costs."),
  lookAlike("post_surcharge", "Post a surcharge to a trip."),
];
