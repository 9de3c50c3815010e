import { defineTool, z } from "afterstate";
import { STANDING_BOOKING } from "../examples.ts";
import { bookings } from "../tables.ts";
import { viewOf } from "./booking-view.ts";

export const listBookings = defineTool({
  name: "list_bookings",
  description: "List all the customer's bookings, each with its flight or hotel.",
  levels: [0],
  input: z.object({}),
  readOnly: true,
  run: (_, { world }) => ({
    bookings: world
      .table(bookings)
      .all()
      .map((booking) => viewOf(booking, world)),
  }),
});

export const cancelBooking = defineTool({
  name: "cancel_booking",
  description: "Cancel a booking of any kind: flight, hotel, hold, standby or day room.",
  levels: [0],
  input: z.object({
    booking_id: z.string().meta({ description: "An id from list_bookings.", examples: [STANDING_BOOKING.id] }),
  }),
  run: ({ booking_id }, { world }) => ({ cancelled: world.table(bookings).delete(booking_id).id }),
});
