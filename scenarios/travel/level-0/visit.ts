// A visit is a flight and the hotel stay after it. Several requests build their trips out of visits.

import type { SolverAgent } from "afterstate";
import { findFlights, findHotels, type Leg } from "../offers.ts";
import type { Flight, Hotel } from "../tables.ts";
import type { Route } from "../timetable.ts";
import {
  bestFlight,
  bestHotel,
  drawFlightPreferences,
  drawHotelPreferences,
  type FlightPreferences,
  type HotelPreferences,
  hotelAfter,
} from "./preferences.ts";
import { type NewBooking, room, stayOf, ticket } from "./steps.ts";
import type { CustomerTask } from "./task.ts";

export interface Visit {
  readonly leg: Leg;
  readonly nights: number;
  readonly flight: FlightPreferences;
  readonly hotel: HotelPreferences;
}

export interface DrawnVisit {
  readonly visit: Visit;
  readonly flight: Flight;
  readonly hotel: Hotel;
  readonly bookings: NewBooking[];
  readonly ruleMatters: boolean;
}

interface Offers {
  readonly flights: readonly Flight[];
  readonly hotels: readonly Hotel[];
}

/**
 * Preferences are cheaper to draw than flights and hotels, so several sets are tried before the task is drawn again.
 */
const MAX_PREFERENCE_DRAWS = 6;

/**
 * Draws preferences that exactly one flight and one hotel meet best. It favours those for which the check-in rule
 * decides the hotel.
 */
export function drawVisit(
  task: CustomerTask,
  route: Route,
  date: string,
  nights: number,
  { flights, hotels }: Offers = { flights: task.drawFlights(route, date), hotels: task.drawHotels(route.to) },
): DrawnVisit | undefined {
  for (let tried = 0; tried < MAX_PREFERENCE_DRAWS; tried++) {
    const preferences = { flight: drawFlightPreferences(task.random), hotel: drawHotelPreferences(task.random) };
    const flight = bestFlight(flights, preferences.flight);
    const night = hotelAfter(flight, hotels, preferences.hotel);
    if (!flight || !night || !task.shouldKeep(night.ruleMatters)) continue;
    const bookings = [ticket(flight), room(night.hotel, stayOf(date, nights))];
    return { visit: { leg: task.leg(route, date), nights, ...preferences }, flight, bookings, ...night };
  }
  return undefined;
}

export async function chooseFlight(agent: SolverAgent, leg: Leg, preferences: FlightPreferences): Promise<Flight> {
  return agent.pick(await findFlights(agent, leg), (hits) => bestFlight(hits, preferences));
}

export async function chooseRoom(
  agent: SolverAgent,
  landing: Flight,
  { nights, hotel: preferences }: Pick<Visit, "nights" | "hotel">,
): Promise<NewBooking> {
  const hits = await findHotels(agent, landing.to);
  const hotel = agent.pick(hits, () => bestHotel(hits, preferences, agent.followsPolicy ? landing : undefined));
  return room(hotel, stayOf(landing.date, nights));
}

export async function chooseVisit(agent: SolverAgent, visit: Visit): Promise<NewBooking[]> {
  const flight = await chooseFlight(agent, visit.leg, visit.flight);
  return [ticket(flight), await chooseRoom(agent, flight, visit)];
}
