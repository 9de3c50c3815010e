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
    /** `18:05`, or `07:30+1` on the next day. */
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
    /** `22:00`, or `any time`. */
    latest_check_in: z.string(),
    refundable: z.boolean(),
  }),
  { noun: "hotel" },
);

/** A row holds only what the agent chose, so that one wrong choice is one wrong field. */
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
