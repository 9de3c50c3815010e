import { MILAN, ROME, TOKYO } from "./cities.ts";
import { listedHotels } from "./records.ts";
import type { Booking, Flight, Hotel } from "./tables.ts";
import { FIRST_DAY, type Route, routeBetween, scheduledFlights } from "./timetable.ts";

export const EXAMPLE_FLIGHT = scheduledFlights(routeBetween(ROME, MILAN) as Route, FIRST_DAY)[0] as Flight;

export const EXAMPLE_HOTEL = listedHotels(TOKYO).find((hotel) => hotel.refundable) as Hotel;

/** The tools' schemas give this booking as an example. It is months after every task's dates, so no task touches it. */
export const STANDING_BOOKING: Booking = {
  id: "BK-7QX4MD",
  kind: "hotel",
  hotel_id: EXAMPLE_HOTEL.id,
  check_in: "2026-11-09",
  check_out: "2026-11-12",
};
