// The base state: the rows that every task starts with, before it adds its own.

import { CITIES } from "./cities.ts";
import { EXAMPLE_BOOKING, listedHotels } from "./records.ts";
import { DAYS_ON_SALE, ROUTES, scheduledFlights } from "./timetable.ts";

export default {
  flights: ROUTES.flatMap((route) => DAYS_ON_SALE.flatMap((date) => scheduledFlights(route, date))),
  hotels: CITIES.flatMap(listedHotels),
  bookings: [EXAMPLE_BOOKING],
};
