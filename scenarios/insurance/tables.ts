import { defineTable, type RowOf, z } from "afterstate";

export const cover = z.enum(["liability", "standard", "comprehensive"]);
export const excess = z.literal([250, 500, 1000]);
export const addon = z.enum(["roadside", "glass", "hire_car"]);
export const cancelReason = z.enum(["sold_car", "switched_insurer", "moving_abroad", "stopped_driving"]);
export const claimType = z.enum(["collision", "theft", "vandalism", "weather", "glass"]);
export const payee = z.enum(["customer", "finance_company"]);

const id = z.string();
const text = z.string();
const date = z.iso.date();

export const customers = defineTable(
  "customers",
  z.object({
    id,
    name: text,
    email: text,
    phone: text,
    date_of_birth: date,
    street: text,
    city: text,
    postcode: text,
    contact_by: z.enum(["email", "post"]),
    authorised_contact: text.nullable(),
  }),
  { noun: "customer" },
);

export const vehicles = defineTable(
  "vehicles",
  z.object({
    plate: id,
    model: text,
    built: z.int(),
    group: z.int(),
    value: z.number(),
    modified: z.boolean(),
    keeper: text,
    finance_company: text.nullable(),
    sold_on: date.nullable(),
  }),
  { noun: "vehicle" },
);

export const licences = defineTable(
  "licences",
  z.object({
    number: id,
    name: text,
    date_of_birth: date,
    status: z.enum(["full", "provisional", "suspended"]),
    points: z.int(),
  }),
  { noun: "licence" },
);

export const policies = defineTable(
  "policies",
  z.object({
    id,
    customer_id: id,
    plate: id,
    status: z.enum(["active", "expired", "cancelled"]),
    start_date: date,
    renewal_date: date,
    cover,
    excess,
    addons: z.array(addon),
    annual_premium: z.number(),
    billing: z.enum(["annual", "monthly"]),
    next_payment_date: date.nullable(),
    payment_postponed: z.boolean(),
    cancelled_from: date.nullable(),
    cancel_reason: cancelReason.nullable(),
    note: text.optional(),
  }),
  { noun: "policy" },
);

export const drivers = defineTable(
  "drivers",
  z.object({
    id,
    policy_id: id,
    licence_number: id,
    role: z.enum(["policyholder", "named"]),
    status: z.enum(["active", "removed"]),
  }),
  { idPrefix: "DR", noun: "driver" },
);

export const claims = defineTable(
  "claims",
  z.object({
    id,
    customer_id: id,
    policy_id: id,
    type: claimType,
    incident_date: date,
    reported_on: date,
    description: text,
    driver_id: id.nullable(),
    police_reference: text.nullable(),
    excess: z.number(),
    status: z.enum(["open", "assessed", "paid", "withdrawn"]),
    repair_cost: z.number().nullable(),
    paid_amount: z.number().nullable(),
    paid_to: payee.nullable(),
  }),
  { idPrefix: "CL", noun: "claim" },
);

export const transactions = defineTable(
  "transactions",
  z.object({
    id,
    policy_id: id,
    kind: z.enum(["payment", "charge", "refund"]),
    reason: z.enum(["premium", "late_fee", "policy_change", "cancellation", "goodwill"]),
    amount: z.number(),
    instalment: z.int().nullable(),
    status: z.enum(["settled", "failed", "reversed"]),
    posted_at: text,
  }),
  { idPrefix: "TX", noun: "transaction" },
);

export const certificates = defineTable(
  "certificates",
  z.object({ id, customer_id: id, plate: id, years: z.int(), issued_on: date }),
  { idPrefix: "NC", noun: "certificate" },
);

/** A row's `id` is the customer's id. No tool shows a PIN. */
export const pins = defineTable("pins", z.object({ id, pin: text }));

/** The look-alike tools of level 5 write here, so that a call to one of them is graded as an extra effect. */
export const backOffice = defineTable(
  "back_office",
  z.object({ id, kind: text, policy_id: id, amount: z.number().nullable() }),
  { idPrefix: "BO" },
);

export type Customer = RowOf<typeof customers>;
export type Vehicle = RowOf<typeof vehicles>;
export type Licence = RowOf<typeof licences>;
export type Policy = RowOf<typeof policies>;
export type Driver = RowOf<typeof drivers>;
export type Claim = RowOf<typeof claims>;
export type Transaction = RowOf<typeof transactions>;
export type Certificate = RowOf<typeof certificates>;
export type Addon = z.output<typeof addon>;
