// A return trip that the customer has already booked, for the requests that change or cancel one.

import type { SolverAgent } from "afterstate";
import { cityNamed } from "../cities.ts";
import { checksInOnTime } from "../rules/index.ts";
import type { Booking, Hotel } from "../tables.ts";
import type { Route } from "../timetable.ts";
import type { BookingView } from "../tools/shared.ts";
import { type NewBooking, room, type Stay, ticket } from "./steps.ts";
import { type CustomerTask, reverse } from "./task.ts";

interface BookedTrip {
  readonly hotel: Hotel;
  readonly parts: readonly { readonly booking: NewBooking; readonly refundable: boolean }[];
}

/** Draws a trip that the desk rules would have allowed. Returns undefined if no hotel's check-in is late enough. */
export function drawTrip(
  task: CustomerTask,
  route: Route,
  stay: Stay,
  hotels: readonly Hotel[],
): BookedTrip | undefined {
  const out = task.random.pick(task.drawFlights(route, stay.check_in));
  const back = task.random.pick(task.drawFlights(reverse(route), stay.check_out));
  const hotel = task.random.shuffle(hotels).find((each) => checksInOnTime(out, each));
  if (!hotel) return undefined;
  const parts = [
    { booking: ticket(out), refundable: out.refundable },
    { booking: room(hotel, stay), refundable: hotel.refundable },
    { booking: ticket(back), refundable: back.refundable },
  ];
  return { hotel, parts };
}

/** Books the trip and `others`, and returns the ids of the trip's parts that the desk may cancel. */
export function bookTrip(task: CustomerTask, { parts }: BookedTrip, others: readonly NewBooking[]): string[] {
  const rows = task.addBookings([...parts.map(({ booking }) => booking), ...others]);
  return parts.flatMap(({ refundable }, at) => (refundable ? [(rows[at] as Booking).id] : []));
}

/** Finds the outbound flight, the hotel and the return flight of the trip to `city` that starts on `date`. */
export function tripIn(agent: SolverAgent, all: readonly BookingView[], city: string, date: string): BookingView[] {
  const { code } = cityNamed(city);
  const stays = all.filter(({ hotel }) => hotel?.city === code);
  const stay = agent.pick(stays, (hits) => hits.find(({ check_in }) => check_in === date));
  const out = all.filter(({ flight }) => flight?.to === code && flight.date === stay.check_in);
  const back = all.filter(({ flight }) => flight?.from === code && flight.date === stay.check_out);
  return [...out, stay, ...back];
}
