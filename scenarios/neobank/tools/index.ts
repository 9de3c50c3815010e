import { documentTools, outbox, policySearch, ticketing } from "afterstate/kit";
import { customers } from "../tables.ts";
import { cardTools } from "./cards.ts";
import { chargeTools } from "./charges.ts";
import { customerTools } from "./customers.ts";
import { feeTools, lookAlikes } from "./fees.ts";
import { paymentTools } from "./payments.ts";

export default [
  policySearch(new URL("../documents/policy.md", import.meta.url), { levels: [0] }),
  ...documentTools(),
  ...customerTools,
  ...cardTools,
  ...chargeTools,
  ...paymentTools,
  ...feeTools,
  ...lookAlikes,
  ...ticketing({
    requesters: customers,
    about: "The id of the one record that it concerns, as the policy says.",
    queues: {
      security: "Failed identity checks.",
      fraud: "Scams, and cards that the bank froze.",
      disputes: "Late or slow disputes.",
      payments: "Recalls of sent transfers.",
      complaints: "Appeals and complaints.",
    },
  }),
  ...outbox({
    recipients: customers,
    templates: {
      security_alert: "Someone failed an identity check on your account.",
      contact_changed: "Your contact details have changed.",
      card_ordered: "A new card is on its way.",
      id_upgrade: "How to upgrade your ID level.",
      dispute_opened: "We are looking into your dispute.",
      dispute_status: "Where your dispute stands.",
      contact_merchant: "How to take a problem up with a merchant.",
      fees_refunded: "We have refunded fees.",
      refund_declined: "We can't refund your fees.",
      payee_added: "A payee was added to your account.",
      transfer_receipt: "A receipt for a transfer.",
    },
  }),
];
