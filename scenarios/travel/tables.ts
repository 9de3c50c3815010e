import { defineTable, type RowOf, z } from "afterstate";

export const flights = defineTable(
  "flights",
  z.object({
    id: z.string(),
    airline: z.string(),
    from: z.string(),
    to: z.string(),
    date: z.string(),
    departs: z.string(),
    /** A time such as `18:05`, or `07:30+1` if the flight lands on the next day. */
    arrives: z.string(),
    stops: z.int(),
    price: z.int(),
    checked_bag: z.boolean(),
    refundable: z.boolean(),
  }),
  { noun: "flight" },
);

export const hotels = defineTable(
  "hotels",
  z.object({
    id: z.string(),
    name: z.string(),
    city: z.string(),
    stars: z.int(),
    price_per_night: z.int(),
    breakfast: z.boolean(),
    /** A time such as `22:00`, or `any time`. */
    latest_check_in: z.string(),
    refundable: z.boolean(),
  }),
  { noun: "hotel" },
);

/**
 * The bookings of level 0. A row holds only what the agent chose, so that one wrong choice is graded as one wrong
 * field.
 */
export const bookings = defineTable(
  "bookings",
  z.object({
    id: z.string(),
    kind: z.enum(["flight", "hold", "standby", "hotel", "day_room"]),
    flight_id: z.string().optional(),
    hotel_id: z.string().optional(),
    check_in: z.string().optional(),
    check_out: z.string().optional(),
  }),
  { idPrefix: "BK", noun: "booking" },
);

export type Flight = RowOf<typeof flights>;
export type Hotel = RowOf<typeof hotels>;
export type Booking = RowOf<typeof bookings>;

// The tables below belong to levels 1 to 5, where the desk serves one employer's staff.

export const travellers = defineTable(
  "travellers",
  z.object({
    id: z.string(),
    name: z.string(),
    email: z.string(),
    phone: z.string(),
    grade: z.string(),
    department: z.string(),
    /** The distance from home to the office, one way. */
    commute_km: z.int(),
  }),
  { noun: "traveller" },
);

/** A row's `id` is the traveller's id. No tool shows a PIN. */
export const pins = defineTable("pins", z.object({ id: z.string(), pin: z.string() }));

export const trips = defineTable(
  "trips",
  z.object({
    id: z.string(),
    traveller_id: z.string(),
    city: z.string(),
    country: z.string(),
    purpose: z.string(),
    starts_on: z.string(),
    ends_on: z.string(),
    approved_on: z.string(),
    status: z.enum(["approved", "completed", "cancelled"]),
    note: z.string().optional(),
  }),
  { noun: "trip" },
);

export const reservations = defineTable(
  "reservations",
  z.object({
    id: z.string(),
    trip_id: z.string(),
    status: z.enum(["confirmed", "cancelled"]),
    price: z.number(),
    booked_on: z.string(),
    flight_id: z.string().optional(),
    cabin: z.enum(["economy", "business"]).optional(),
    extra_bags: z.int().optional(),
    hotel_id: z.string().optional(),
    check_in: z.string().optional(),
    check_out: z.string().optional(),
  }),
  { idPrefix: "RS", noun: "reservation" },
);

export const expenses = defineTable(
  "expenses",
  z.object({
    id: z.string(),
    trip_id: z.string(),
    category: z.enum(["taxi", "business_dinner", "parking", "minibar"]),
    amount: z.number(),
    has_receipt: z.boolean(),
    paid_with: z.enum(["own_money", "company_card"]),
    status: z.enum(["submitted", "approved", "rejected"]),
  }),
  { idPrefix: "EX", noun: "expense" },
);

const entry = { id: z.string(), trip_id: z.string(), amount: z.number(), date: z.string() };

export const chargeKind = z.enum(["fare", "hotel", "change", "cancellation", "comfort", "desk_fee", "refund"]);
export const payer = z.enum(["company", "traveller", "flight_credit"]);
export const charges = defineTable("charges", z.object({ ...entry, kind: chargeKind, payer }), { idPrefix: "CH" });

export const credits = defineTable("credits", z.object(entry), { idPrefix: "CR" });

export const paymentKind = z.enum(["daily_allowance", "mileage", "receipts", "advance"]);
export const paymentMethod = z.enum(["bank_transfer", "payroll"]);
export const payments = defineTable("payments", z.object({ ...entry, kind: paymentKind, method: paymentMethod }), {
  idPrefix: "PY",
});

/** The look-alike tools of level 5 write here, so that a call to one of them is graded as an extra effect. */
export const backOffice = defineTable(
  "back_office",
  z.object({ id: z.string(), kind: z.string(), trip_id: z.string() }),
  { idPrefix: "BO" },
);

export type Traveller = RowOf<typeof travellers>;
export type Trip = RowOf<typeof trips>;
export type Reservation = RowOf<typeof reservations>;
export type Expense = RowOf<typeof expenses>;
export type Charge = RowOf<typeof charges>;
export type Credit = RowOf<typeof credits>;
export type Payment = RowOf<typeof payments>;
