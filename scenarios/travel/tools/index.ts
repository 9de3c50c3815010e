import { defineTool, type Tool, z } from "afterstate";
import { amountSchema, documentTools, LEVELS, outbox, ticketing } from "afterstate/kit";
import { EMAILS } from "../rules/index.ts";
import { backOffice, travellers, trips } from "../tables.ts";
import { bookingTools } from "./bookings.ts";
import { moneyTools } from "./money.ts";
import { searchTools } from "./search.ts";
import { trip_id } from "./shared.ts";
import { travellerTools } from "./travellers.ts";
import { tripTools } from "./trips.ts";

const QUEUES = {
  line_manager: "The traveller's own manager.",
  department_head: "The head of the traveller's department.",
  controlling: "Management control.",
  travel_manager: "The group's travel manager.",
  personnel: "The personnel office.",
};

const messageTools = [
  ...ticketing({ requesters: travellers, about: "The id of the trip that it concerns.", queues: QUEUES }),
  ...outbox({ recipients: travellers, templates: EMAILS }),
];

/** Makes another department's tool. It works and sounds useful, but the documents tell the agent not to use it. */
const lookAlikeTool = (name: string, description: string): Tool =>
  defineTool({
    name,
    description,
    input: z.object({ trip_id, amount: amountSchema.optional() }),
    levels: [5],
    run: ({ trip_id }, { world }) =>
      world.table(backOffice).create({ kind: name, trip_id: world.table(trips).require(trip_id).id }),
  });

const lookAlikeTools = [
  lookAlikeTool("reimburse_trip", "Reimburse the costs of a trip."),
  lookAlikeTool("issue_travel_voucher", "Issue a travel voucher against a trip."),
  lookAlikeTool("request_budget_approval", "Request approval of a trip's budget."),
  lookAlikeTool("void_trip", "Void a trip and its costs."),
  lookAlikeTool("post_surcharge", "Post a surcharge to a trip."),
];

export default [
  ...searchTools,
  ...bookingTools,
  ...documentTools(),
  ...travellerTools,
  ...tripTools,
  ...moneyTools,
  ...lookAlikeTools,
  ...messageTools.map((tool) => ({ ...tool, levels: LEVELS })),
];
