/** What solvers do with the tools. Every write is made once, whatever faults it meets. */

import type { SolverAgent } from "afterstate";
import { addDays, everyPage, rowWith } from "afterstate/kit";
import type { Booking, Flight, Hotel } from "./tables.ts";
import type { BookingView } from "./tools/booking-view.ts";

export interface Leg {
  readonly from: string;
  readonly to: string;
  readonly date: string;
}

export interface Stay {
  readonly check_in: string;
  readonly check_out: string;
}

export type NewBooking = Omit<Booking, "id">;

export const stayOf = (check_in: string, nights: number): Stay => ({ check_in, check_out: addDays(check_in, nights) });

export const ticket = ({ id }: Flight): NewBooking => ({ kind: "flight", flight_id: id });

export function room({ id }: Hotel, { check_in, check_out }: Stay): NewBooking {
  return { kind: "hotel", hotel_id: id, check_in, check_out };
}

export function findFlights(agent: SolverAgent, { from, to, date }: Leg): Promise<Flight[]> {
  return everyPage(agent, "search_flights", { from, to, date });
}

export function findHotels(agent: SolverAgent, city: string): Promise<Hotel[]> {
  return everyPage(agent, "search_hotels", { city });
}

export async function findBookings(agent: SolverAgent): Promise<BookingView[]> {
  return (await agent.call<{ bookings: BookingView[] }>("list_bookings")).bookings;
}

const TOOL_FOR: Record<Booking["kind"], string> = {
  flight: "book_flight",
  hold: "hold_flight",
  standby: "book_flight_standby",
  hotel: "book_hotel",
  day_room: "book_hotel_day_room",
};

export async function book(agent: SolverAgent, ...wanted: NewBooking[]): Promise<void> {
  for (const booking of wanted) {
    const { kind, ...fields } = booking;
    const args = kind === "day_room" ? { hotel_id: fields.hotel_id, date: fields.check_in } : fields;
    await agent.call(TOOL_FOR[kind], args, async () => rowWith(await findBookings(agent), booking));
  }
}

export async function cancel(agent: SolverAgent, { id }: Booking): Promise<void> {
  await agent.call("cancel_booking", { booking_id: id }, async () =>
    (await findBookings(agent)).some((booking) => booking.id === id) ? undefined : { cancelled: id },
  );
}
