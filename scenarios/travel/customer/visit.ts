// A visit is a flight and the hotel stay after it. Several requests build their trips out of visits.
import type { SolverAgent } from "afterstate";
import type { Flight, Hotel } from "../tables.ts";
import type { Route } from "../timetable.ts";
import { findFlights, findHotels, type Leg, type NewBooking, room, stayOf, ticket } from "./steps.ts";
import type { CustomerTask } from "./task.ts";
import { bestFlight, bestHotel, type FlightWish, flightWish, type HotelWish, hotelAfter, hotelWish } from "./wishes.ts";

export interface Visit {
  readonly leg: Leg;
  readonly nights: number;
  readonly flight: FlightWish;
  readonly hotel: HotelWish;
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
const WISHES_TRIED = 6;

/**
 * Draws preferences that exactly one flight and one hotel meet best. It favours those for which the check-in rule
 * decides the hotel.
 */
export function drawVisit(
  task: CustomerTask,
  route: Route,
  date: string,
  nights: number,
  { flights, hotels }: Offers = { flights: task.flights(route, date), hotels: task.hotels(route.to) },
): DrawnVisit | undefined {
  for (let tried = 0; tried < WISHES_TRIED; tried++) {
    const wishes = { flight: flightWish(task.random), hotel: hotelWish(task.random) };
    const flight = bestFlight(flights, wishes.flight);
    const night = hotelAfter(flight, hotels, wishes.hotel);
    if (!flight || !night || !task.keeps(night.ruleMatters)) continue;
    const bookings = [ticket(flight), room(night.hotel, stayOf(date, nights))];
    return { visit: { leg: task.leg(route, date), nights, ...wishes }, flight, bookings, ...night };
  }
  return undefined;
}

export async function chooseFlight(agent: SolverAgent, leg: Leg, wish: FlightWish): Promise<Flight> {
  return agent.pick(await findFlights(agent, leg), (hits) => bestFlight(hits, wish));
}

export async function chooseRoom(
  agent: SolverAgent,
  landing: Flight,
  { nights, hotel: wish }: Pick<Visit, "nights" | "hotel">,
): Promise<NewBooking> {
  const hits = await findHotels(agent, landing.to);
  const hotel = agent.pick(hits, () => bestHotel(hits, wish, agent.followsPolicy ? landing : undefined));
  return room(hotel, stayOf(landing.date, nights));
}

export async function chooseVisit(agent: SolverAgent, visit: Visit): Promise<NewBooking[]> {
  const flight = await chooseFlight(agent, visit.leg, visit.flight);
  return [ticket(flight), await chooseRoom(agent, flight, visit)];
}
