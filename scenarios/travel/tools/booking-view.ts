import type { World } from "afterstate";
import { daysBetween } from "afterstate/kit";
import { type Booking, type Flight, flights, type Hotel, hotels } from "../tables.ts";

export interface BookingView extends Booking {
  readonly total_price: number;
  readonly refundable: boolean;
  readonly flight?: Flight;
  readonly hotel?: Hotel;
}

/** Returns a booking as the tools show it, with its flight or hotel and its price. */
export function viewOf(booking: Booking, world: World): BookingView {
  const { kind, flight_id, hotel_id = "", check_in = "", check_out = "" } = booking;
  if (flight_id) {
    const flight = world.table(flights).require(flight_id);
    const paid = kind === "flight";
    return { ...booking, total_price: paid ? flight.price : 0, refundable: !paid || flight.refundable, flight };
  }
  const hotel = world.table(hotels).require(hotel_id);
  const nights = kind === "day_room" ? 0.5 : daysBetween(check_in, check_out);
  return { ...booking, total_price: nights * hotel.price_per_night, refundable: hotel.refundable, hotel };
}
