import { defineTable, type RowOf, z } from "afterstate";

const text = z.string();
const owned = { id: text, customer_id: text };

export const closeReason = z.enum(["lost", "stolen", "damaged", "compromised"]);
export const delivery = z.enum(["standard", "express"]);
export const transactionKind = z.enum(["purchase", "withdrawal", "fee", "refund", "deposit"]);
export const disputeReason = z.enum(["unauthorized", "duplicate", "not_received", "wrong_amount"]);
export const creditKind = z.enum(["fee_refund", "provisional", "goodwill"]);
export const serviceKind = z.enum(["transfer", "transfer_change", "recall", "dispute_filing"]);

export const customers = defineTable(
  "customers",
  z.object({
    id: text,
    name: text,
    email: text,
    phone: text,
    date_of_birth: text,
    street: text,
    city: text,
    postcode: text,
    plan: z.enum(["standard", "plus", "premier"]),
    id_level: z.enum(["basic", "full"]),
    opening_balance: z.number(),
    note: text.optional(),
  }),
  { idPrefix: "CU", noun: "customer" },
);

export const cards = defineTable(
  "cards",
  z.object({
    ...owned,
    last_four: text,
    status: z.enum(["active", "frozen", "closed"]),
    frozen_by: z.enum(["customer", "bank"]).nullable(),
    closed_reason: closeReason.nullable(),
    spending_limit: z.number(),
    atm_limit: z.number(),
  }),
  { idPrefix: "CD", noun: "card" },
);

export const cardOrders = defineTable(
  "card_orders",
  z.object({ ...owned, card_id: text, delivery, fee: z.number(), ordered_on: text }),
  { idPrefix: "CO", noun: "card order" },
);

export const transactions = defineTable(
  "transactions",
  z.object({
    ...owned,
    card_id: text.nullable(),
    date: text,
    time: text,
    kind: transactionKind,
    description: text,
    amount: z.number(),
    status: z.enum(["pending", "posted"]),
    fee_type: z.enum(["atm", "foreign_exchange", "plan"]).optional(),
    refund_of: text.optional(),
  }),
  { idPrefix: "TX", noun: "transaction" },
);

export const disputes = defineTable(
  "disputes",
  z.object({
    ...owned,
    transaction_id: text,
    reason: disputeReason,
    amount: z.number(),
    status: z.enum(["open", "withdrawn", "won", "lost"]),
    opened_on: text,
  }),
  { idPrefix: "DP", noun: "dispute" },
);

export const credits = defineTable(
  "credits",
  z.object({ ...owned, kind: creditKind, transaction_id: text.nullable(), amount: z.number(), posted_on: text }),
  { idPrefix: "CR", noun: "credit" },
);

export const payees = defineTable(
  "payees",
  z.object({ ...owned, name: text, account_number: text, status: z.enum(["active", "archived"]) }),
  { idPrefix: "PY", noun: "payee" },
);

export const transfers = defineTable(
  "transfers",
  z.object({
    ...owned,
    payee_id: text,
    amount: z.number(),
    date: text,
    status: z.enum(["scheduled", "sent", "cancelled"]),
  }),
  { idPrefix: "TR", noun: "transfer" },
);

export const serviceFees = defineTable(
  "service_fees",
  z.object({ ...owned, kind: serviceKind, amount: z.number(), charged_on: text }),
  { idPrefix: "SF", noun: "service fee" },
);

/** The look-alike tools of level 5 write here, so that a call to one of them is graded as an extra effect. */
export const backOffice = defineTable(
  "back_office",
  z.object({ ...owned, kind: text, amount: z.number().nullable() }),
  { idPrefix: "BO", noun: "back-office entry" },
);

export type ServiceFee = RowOf<typeof serviceFees>;
export type Customer = RowOf<typeof customers>;
export type Card = RowOf<typeof cards>;
export type CardOrder = RowOf<typeof cardOrders>;
export type Transaction = RowOf<typeof transactions>;
export type Dispute = RowOf<typeof disputes>;
export type Credit = RowOf<typeof credits>;
export type Payee = RowOf<typeof payees>;
export type Transfer = RowOf<typeof transfers>;
