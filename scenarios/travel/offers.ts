// How a solver searches for flights and hotels, and how tasks and solvers choose the best one.

import type { SolverAgent } from "afterstate";
import { everyPage } from "afterstate/kit";
import type { Flight, Hotel } from "./tables.ts";

export interface Leg {
  readonly from: string;
  readonly to: string;
  readonly date: string;
}

export function findFlights(agent: SolverAgent, { from, to, date }: Leg): Promise<Flight[]> {
  return everyPage(agent, "search_flights", { from, to, date });
}

export function findHotels(agent: SolverAgent, city: string): Promise<Hotel[]> {
  return everyPage(agent, "search_hotels", { city });
}

/** Returns the item with the lowest score, or undefined if there is none or two tie. */
export function lowest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  const scores = items.map(score);
  const min = Math.min(...scores);
  const at = scores.indexOf(min);
  return at === scores.lastIndexOf(min) ? items[at] : undefined;
}

export function cheapest<Offer extends Flight | Hotel>(offers: readonly Offer[]): Offer | undefined {
  return lowest<Offer>(offers, (offer: Flight | Hotel) => ("price" in offer ? offer.price : offer.price_per_night));
}
