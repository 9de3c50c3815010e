import { defineTable, type RowOf, z } from "afterstate";

const id = z.string();
const date = z.string();
const address = { street: z.string(), city: z.string(), postcode: z.string() };

export const returnReason = z.enum(["faulty", "wrong_size", "changed_mind"]);
export const remedy = z.enum(["repair", "replace"]);
export const refundReason = z.enum([
  "cancellation",
  "return",
  "price_adjustment",
  "late_delivery",
  "lost_parcel",
  "goodwill",
]);

export const customers = defineTable(
  "customers",
  z.object({
    id,
    name: z.string(),
    email: z.string(),
    phone: z.string(),
    ...address,
    membership: z.enum(["standard", "plus"]),
    optional_emails: z.boolean(),
  }),
  { noun: "customer" },
);

export const products = defineTable(
  "products",
  z.object({
    id,
    name: z.string(),
    variant: z.string(),
    category: z.enum(["clothing", "electronics", "appliances", "furniture", "made_to_order", "personal_care", "home"]),
    price: z.number(),
    in_stock: z.boolean(),
    warranty_months: z.int(),
  }),
  { noun: "product" },
);

export const orders = defineTable(
  "orders",
  z.object({
    id,
    customer_id: id,
    status: z.enum(["processing", "packed", "shipped", "delivered", "cancelled"]),
    placed_on: date,
    promised_by: date,
    last_scan_on: date.nullable(),
    delivered_on: date.nullable(),
    ...address,
    shipping: z.enum(["standard", "express"]),
    subtotal: z.number(),
    discount: z.number(),
    shipping_fee: z.number(),
    total: z.number(),
    paid_with: z.enum(["card", "gift_card"]),
    note: z.string().optional(),
  }),
  { noun: "order" },
);

/** Each row is one unit of a product on an order, with the price that it had on the day of the order. */
export const items = defineTable(
  "items",
  z.object({ id, order_id: id, product_id: id, price: z.number(), final_sale: z.boolean(), cancelled: z.boolean() }),
  { noun: "order item" },
);

export const returns = defineTable(
  "returns",
  z.object({
    id,
    item_id: id,
    reason: returnReason,
    exchange_for: id.nullable(),
    status: z.enum(["open", "received", "cancelled"]),
    condition: z.enum(["unopened", "opened", "damaged"]).nullable(),
    opened_on: date,
  }),
  { idPrefix: "RT", noun: "return" },
);

/** Each row is money that was paid back, to a card or as store credit. */
export const refunds = defineTable(
  "refunds",
  z.object({
    id,
    order_id: id,
    item_id: id.nullable(),
    amount: z.number(),
    method: z.enum(["card", "store_credit"]),
    reason: refundReason,
    issued_on: date,
  }),
  { idPrefix: "RF", noun: "refund" },
);

export const replacements = defineTable("replacements", z.object({ id, item_id: id, sent_on: date }), {
  idPrefix: "RP",
  noun: "replacement",
});

export const warrantyClaims = defineTable(
  "warranty_claims",
  z.object({ id, item_id: id, remedy, status: z.enum(["open", "completed"]), opened_on: date }),
  { idPrefix: "WC", noun: "warranty claim" },
);

export const feeReason = z.enum(["exchange", "redirection", "repair_collection"]);

/** Service fees are charged from level 1 up. */
export const fees = defineTable(
  "fees",
  z.object({ id, order_id: id, amount: z.number(), reason: feeReason, charged_on: date }),
  {
    idPrefix: "FE",
    noun: "fee",
  },
);

/** A row's `id` is the customer's id. No tool shows a PIN. */
export const pins = defineTable("pins", z.object({ id, pin: z.string() }));

/** The look-alike tools of level 5 write here, so that a call to one of them is graded as an extra effect. */
export const backOffice = defineTable(
  "back_office",
  z.object({ id, kind: z.string(), about: id, amount: z.number().nullable() }),
  {
    idPrefix: "BO",
  },
);

export type FeeReason = z.output<typeof feeReason>;
export type Customer = RowOf<typeof customers>;
export type Product = RowOf<typeof products>;
export type Order = RowOf<typeof orders>;
export type Item = RowOf<typeof items>;
export type Return = RowOf<typeof returns>;
export type Refund = RowOf<typeof refunds>;
export type Address = Pick<Order, "street" | "city" | "postcode">;
