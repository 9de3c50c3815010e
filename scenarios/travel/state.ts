import { CITIES } from "./cities.ts";
import { STANDING_BOOKING } from "./examples.ts";
import { listedHotels } from "./records.ts";
import { DAYS, ROUTES, scheduledFlights } from "./timetable.ts";

export default {
  flights: ROUTES.flatMap((route) => DAYS.flatMap((date) => scheduledFlights(route, date))),
  hotels: CITIES.flatMap(listedHotels),
  bookings: [STANDING_BOOKING],
};
