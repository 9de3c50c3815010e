import { defineTool, ToolError, type World, z } from "afterstate";
import { daysBetween, LEVELS } from "afterstate/kit";
import { flights, hotels, type Reservation, reservations, travellers, trips } from "../tables.ts";
import { dateArgument, flight_id, hotel_id, reservation_id, traveller_id, trip_id, tripView } from "./shared.ts";

function requireConfirmed(world: World, id: string): Reservation {
  const reservation = world.table(reservations).require(id);
  if (reservation.status === "cancelled") throw new ToolError(`The reservation ${id} is cancelled.`);
  return reservation;
}

function updateTicket(world: World, id: string, changes: (ticket: Reservation) => Partial<Reservation>): Reservation {
  const ticket = requireConfirmed(world, id);
  if (!ticket.flight_id) throw new ToolError(`The reservation ${id} is for a hotel, not a flight.`);
  return world.table(reservations).update(id, changes(ticket));
}

export const tripTools = [
  defineTool({
    name: "list_trips",
    description: "List a traveller's trips, past and future.",
    input: z.object({ traveller_id }),
    readOnly: true,
    levels: LEVELS,
    run({ traveller_id }, { world }) {
      world.table(travellers).require(traveller_id);
      return world
        .table(trips)
        .where({ traveller_id })
        .sort((a, b) => daysBetween(b.starts_on, a.starts_on));
    },
  }),
  defineTool({
    name: "get_trip",
    description: "Get a trip with its reservations and expenses. A reservation's price is what was paid for it.",
    input: z.object({ trip_id }),
    readOnly: true,
    levels: LEVELS,
    run: ({ trip_id }, { world }) => tripView(world, trip_id),
  }),
  defineTool({
    name: "book_flight",
    description: "Buy an economy ticket for a trip. It posts no charge.",
    input: z.object({ trip_id, flight_id }),
    levels: LEVELS,
    run(input, { world, clock }) {
      world.table(trips).require(input.trip_id);
      const { price } = world.table(flights).require(input.flight_id);
      return world
        .table(reservations)
        .create({ ...input, status: "confirmed", cabin: "economy", extra_bags: 0, price, booked_on: clock.today });
    },
  }),
  defineTool({
    name: "book_hotel",
    description: "Book a hotel room for a trip. It posts no charge.",
    input: z.object({
      trip_id,
      hotel_id,
      check_in: dateArgument("Day of arrival", "2026-06-01"),
      check_out: dateArgument("Day of departure", "2026-06-03"),
    }),
    levels: LEVELS,
    run(input, { world, clock }) {
      world.table(trips).require(input.trip_id);
      if (input.check_out <= input.check_in) throw new ToolError("check_out must be later than check_in.");
      if (input.check_in < clock.today)
        throw new ToolError(`${input.check_in} is in the past. Today is ${clock.today}.`);
      const price =
        daysBetween(input.check_in, input.check_out) * world.table(hotels).require(input.hotel_id).price_per_night;
      return world.table(reservations).create({ ...input, status: "confirmed", price, booked_on: clock.today });
    },
  }),
  defineTool({
    name: "change_flight",
    description: "Move a ticket to another flight. It keeps its reference, and posts no charge.",
    input: z.object({ reservation_id, flight_id }),
    levels: LEVELS,
    run: ({ reservation_id, flight_id }, { world }) =>
      updateTicket(world, reservation_id, () => ({ flight_id: world.table(flights).require(flight_id).id })),
  }),
  defineTool({
    name: "upgrade_cabin",
    description: "Upgrade a ticket to business class. It posts no charge.",
    input: z.object({ reservation_id }),
    levels: LEVELS,
    run: ({ reservation_id }, { world }) => updateTicket(world, reservation_id, () => ({ cabin: "business" })),
  }),
  defineTool({
    name: "add_bags",
    description: "Add checked bags to a ticket, beyond those that it has already. It posts no charge.",
    input: z.object({ reservation_id, count: z.int().min(1).max(9) }),
    levels: LEVELS,
    run: ({ reservation_id, count }, { world }) =>
      updateTicket(world, reservation_id, ({ extra_bags = 0 }) => ({ extra_bags: extra_bags + count })),
  }),
  defineTool({
    name: "cancel_reservation",
    description: "Cancel one flight or hotel reservation, for good. It posts no refund or credit.",
    input: z.object({ reservation_id }),
    levels: LEVELS,
    run: ({ reservation_id }, { world }) =>
      world.table(reservations).update(requireConfirmed(world, reservation_id).id, { status: "cancelled" }),
  }),
  defineTool({
    name: "cancel_trip",
    description: "Mark a trip as cancelled. Its reservations stay as they are.",
    input: z.object({ trip_id }),
    levels: LEVELS,
    run: ({ trip_id }, { world }) => world.table(trips).update(trip_id, { status: "cancelled" }),
  }),
];
