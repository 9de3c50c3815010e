// The arguments, checks and views that several tools share.

import { type World, z } from "afterstate";
import { daysBetween } from "afterstate/kit";
import { EXAMPLE_FLIGHT, EXAMPLE_HOTEL } from "../records.ts";
import {
  type Booking,
  type Charge,
  type Credit,
  charges,
  credits,
  type Expense,
  expenses,
  type Flight,
  flights,
  type Hotel,
  hotels,
  type Payment,
  payments,
  type Reservation,
  reservations,
  type Trip,
  trips,
} from "../tables.ts";

export const cityArgument = (role: string, example: string) =>
  z
    .string()
    .max(100)
    .meta({ description: `${role}: a city in English or Italian, or an airport code.`, examples: [example] });

export const dateArgument = (role: string, example: string) =>
  z.iso.date("Write a date as YYYY-MM-DD.").meta({ description: `${role}, as YYYY-MM-DD.`, examples: [example] });

export const flight_id = z.string().meta({ description: "An id from search_flights.", examples: [EXAMPLE_FLIGHT.id] });

export const hotel_id = z.string().meta({ description: "An id from search_hotels.", examples: [EXAMPLE_HOTEL.id] });

export const traveller_id = z.string().describe("An id from find_travellers.");

export const trip_id = z.string().describe("An id from list_trips.");

export const reservation_id = z.string().describe("The id of a reservation, from get_trip.");

/** Sorts rows by id. Ids are random, so the order doesn't reveal which rows the task added. */
export const sortedById = <Row extends { readonly id: string }>(rows: Row[]): Row[] =>
  rows.sort((a, b) => (a.id < b.id ? -1 : 1));

export interface BookingView extends Booking {
  readonly total_price: number;
  readonly refundable: boolean;
  readonly flight?: Flight;
  readonly hotel?: Hotel;
}

/** Returns a booking as the tools show it, with its flight or hotel and its price. */
export function bookingView(booking: Booking, world: World): BookingView {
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

export interface ReservationView extends Reservation {
  readonly flight?: Flight | undefined;
  readonly hotel?: Hotel | undefined;
}

export interface TripView extends Trip {
  readonly reservations: readonly ReservationView[];
  readonly expenses: readonly Expense[];
}

export function tripView(world: World, trip_id: string): TripView {
  const withOffer = (row: Reservation): ReservationView =>
    row.flight_id
      ? { ...row, flight: world.table(flights).get(row.flight_id) }
      : { ...row, hotel: world.table(hotels).get(row.hotel_id ?? "") };
  return {
    ...world.table(trips).require(trip_id),
    reservations: world.table(reservations).where({ trip_id }).map(withOffer),
    expenses: world.table(expenses).where({ trip_id }),
  };
}

export interface Statement {
  readonly charges: readonly Charge[];
  readonly credits: readonly Credit[];
  readonly payments: readonly Payment[];
}

export function statementOf(world: World, traveller_id: string): Statement {
  const own = world.table(trips).where({ traveller_id });
  return {
    charges: own.flatMap(({ id }) => world.table(charges).where({ trip_id: id })),
    credits: own.flatMap(({ id }) => world.table(credits).where({ trip_id: id })),
    payments: own.flatMap(({ id }) => world.table(payments).where({ trip_id: id })),
  };
}
