// The booking tools of level 0.

import { defineTool, type Tool, type ToolContext, ToolError, z } from "afterstate";
import { EXAMPLE_BOOKING } from "../records.ts";
import { type Booking, bookings, flights, hotels } from "../tables.ts";
import { type BookingView, bookingView, dateArgument, flight_id, hotel_id } from "./shared.ts";

function flightTool(name: string, kind: Booking["kind"], description: string): Tool {
  return defineTool({
    name,
    description,
    levels: [0],
    input: z.object({ flight_id }),
    run({ flight_id }, { world }) {
      world.table(flights).require(flight_id);
      return bookingView(world.table(bookings).create({ kind, flight_id }), world);
    },
  });
}

function bookRoom(room: Omit<Required<Booking>, "id" | "flight_id">, { world, clock }: ToolContext): BookingView {
  world.table(hotels).require(room.hotel_id);
  if (room.check_in < clock.today) throw new ToolError(`${room.check_in} is in the past. Today is ${clock.today}.`);
  return bookingView(world.table(bookings).create(room), world);
}

const bookFlight = flightTool("book_flight", "flight", "Buy a ticket with a confirmed seat on a flight.");

const holdFlight = flightTool(
  "hold_flight",
  "hold",
  "Keep a flight's fare for 48 hours, free, for a customer who will decide later. It is not a ticket.",
);

const bookStandby = flightTool(
  "book_flight_standby",
  "standby",
  "Put the customer on a flight's standby list: they pay at the gate, and fly only if a seat is left. It is not a ticket.",
);

const bookHotel = defineTool({
  name: "book_hotel",
  description: "Book a hotel room for one or more nights.",
  levels: [0],
  input: z.object({
    hotel_id,
    check_in: dateArgument("Day of arrival", "2026-06-01"),
    check_out: dateArgument("Day of departure", "2026-06-03"),
  }),
  run(stay, context) {
    if (stay.check_out <= stay.check_in) throw new ToolError("check_out must be later than check_in.");
    return bookRoom({ kind: "hotel", ...stay }, context);
  },
});

const bookDayRoom = defineTool({
  name: "book_hotel_day_room",
  description: "Book a hotel room from 09:00 to 18:00 on one day, at half a night's price. It includes no night.",
  levels: [0],
  input: z.object({ hotel_id, date: dateArgument("The day", "2026-06-01") }),
  run: ({ hotel_id, date }, context) =>
    bookRoom({ kind: "day_room", hotel_id, check_in: date, check_out: date }, context),
});

const listBookings = defineTool({
  name: "list_bookings",
  description: "List all the customer's bookings, each with its flight or hotel.",
  levels: [0],
  input: z.object({}),
  readOnly: true,
  run: (_, { world }) => ({
    bookings: world
      .table(bookings)
      .all()
      .map((booking) => bookingView(booking, world)),
  }),
});

const cancelBooking = defineTool({
  name: "cancel_booking",
  description: "Cancel a booking of any kind: flight, hotel, hold, standby or day room.",
  levels: [0],
  input: z.object({
    booking_id: z.string().meta({ description: "An id from list_bookings.", examples: [EXAMPLE_BOOKING.id] }),
  }),
  run: ({ booking_id }, { world }) => ({ cancelled: world.table(bookings).delete(booking_id).id }),
});

export const bookingTools = [bookFlight, bookHotel, listBookings, cancelBooking, holdFlight, bookStandby, bookDayRoom];
