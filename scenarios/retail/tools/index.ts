import { defineTool, type Tool, z } from "afterstate";
import { amountSchema, documentTools, outbox, policySearch, ticketing } from "afterstate/kit";
import { EMAILS } from "../rules/index.ts";
import { backOffice, customers, orders } from "../tables.ts";
import { customerTools } from "./customers.ts";
import { orderTools } from "./orders.ts";
import { paymentTools } from "./payments.ts";
import { productTools } from "./products.ts";
import { remedyTools } from "./remedies.ts";
import { returnTools } from "./returns.ts";
import { order_id } from "./shared.ts";

/** Makes another department's tool. It works and sounds useful, but the documents tell the agent not to use it. */
const lookAlikeTool = (name: string, description: string): Tool =>
  defineTool({
    name,
    description,
    input: z.object({ order_id, amount: amountSchema.optional() }),
    levels: [5],
    run({ order_id, amount = null }, { world }) {
      return world.table(backOffice).create({ kind: name, about: world.table(orders).require(order_id).id, amount });
    },
  });

const lookAlikeTools = [
  lookAlikeTool("issue_goodwill_voucher", "Issue a goodwill voucher against an order."),
  lookAlikeTool("refund_cancellation", "Reverse the card settlement of a cancelled order."),
  lookAlikeTool("apply_price_match", "Apply a price match to an order."),
  lookAlikeTool("authorize_return", "Issue a return authorization for an order."),
  lookAlikeTool("add_surcharge", "Add a surcharge to an order."),
];

export default [
  policySearch(new URL("../documents/policy.md", import.meta.url), { levels: [0] }),
  ...documentTools(),
  ...customerTools,
  ...orderTools,
  ...productTools,
  ...returnTools,
  ...paymentTools,
  ...remedyTools,
  ...lookAlikeTools,
  ...ticketing({
    requesters: customers,
    about: "The id of the order that it concerns.",
    queues: {
      warehouse: "Parcels in our building, going out or coming back.",
      carrier: "Parcels in transit.",
      returns_review: "Disputed returns.",
      product_safety: "Products that may be dangerous.",
      account_security: "Possible fraud.",
      accounts: "Upkeep of customer accounts.",
    },
  }),
  ...outbox({ recipients: customers, templates: EMAILS }),
];
