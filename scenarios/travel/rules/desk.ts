import type { Flight, Hotel } from "../tables.ts";
import { minutesOf } from "../times.ts";

export const SHORTEST_CONNECTION = 90;
const AIRPORT_TO_HOTEL = 60;

export function layover(first: Flight, second: Flight): number {
  return minutesOf(second.departs) - minutesOf(first.arrives);
}

export function checksInOnTime({ arrives }: Pick<Flight, "arrives">, hotel: Hotel): boolean {
  return minutesOf(arrives) + AIRPORT_TO_HOTEL <= minutesOf(hotel.latest_check_in);
}
