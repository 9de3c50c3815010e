import { defineTable, z } from "afterstate";

export const bikeKind = z.enum(["city", "cargo", "electric"]);

export const riders = defineTable("riders", z.object({ id: z.string(), name: z.string() }), { noun: "rider" });

export const bikes = defineTable(
  "bikes",
  z.object({ id: z.string(), kind: bikeKind, day_price: z.number(), status: z.enum(["free", "out"]) }),
  { noun: "bike" },
);

export const rentals = defineTable(
  "rentals",
  z.object({ id: z.string(), rider_id: z.string(), bike_id: z.string(), days: z.int(), created_at: z.string() }),
  { noun: "rental" },
);
