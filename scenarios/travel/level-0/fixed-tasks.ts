// The six fixed tasks, t1 to t6. Each request says all that the agent needs, so these tasks have no user to ask.

import { type ComputedTask, defineTask, type SolverAgent, type World } from "afterstate";
import { cityNamed } from "../cities.ts";
import { cheapest, findFlights, findHotels, type Leg, lowest } from "../offers.ts";
import { checksInOnTime } from "../rules/index.ts";
import { type Flight, flights, type Hotel, hotels } from "../tables.ts";
import { minutesOf } from "../timetable.ts";
import { book, type NewBooking, room, type Stay, ticket } from "./steps.ts";

type Choice<Offer> = (offers: readonly Offer[]) => Offer | undefined;

/**
 * One booking of a task. It is worked out twice: from the tables for the expectation, and through the tools for the
 * solver.
 */
interface WantedBooking {
  expected(world: World): NewBooking;
  found(agent: SolverAgent): Promise<NewBooking>;
}

const TAGS = ["basic", "it"];
const MAX_TURNS = 8;

const direct: Choice<Flight> = (offers) => cheapest(offers.filter(({ stops }) => stops === 0));
const firstToLand: Choice<Flight> = (offers) => lowest(offers, ({ arrives }) => minutesOf(arrives));
const withStars =
  (count: number): Choice<Hotel> =>
  (offers) =>
    cheapest(offers.filter(({ stars }) => stars === count));

function flightsOn(world: World, { from, to, date }: Leg): Flight[] {
  return world.table(flights).where({ from: cityNamed(from).code, to: cityNamed(to).code, date });
}

/**
 * Returns the best offer. Throws if a change to the world has made the task ambiguous, or solvable without reading the
 * results.
 */
function checkedBest<Offer extends Flight | Hotel>(offers: readonly Offer[], choose: Choice<Offer>): Offer {
  const best = choose(offers);
  if (!best) throw new Error("The best option is tied, or there is none.");
  if (best === offers[0]) throw new Error("The first hit is the answer.");
  if (choose !== cheapest && best === cheapest(offers)) throw new Error("The cheapest option overall is the answer.");
  return best;
}

const wantedFlight = (leg: Leg, choose: Choice<Flight>): WantedBooking => ({
  expected: (world) => ticket(checkedBest(flightsOn(world, leg), choose)),
  found: async (agent) => ticket(agent.pick(await findFlights(agent, leg), choose)),
});

const wantedHotel = (city: string, stay: Stay, choose: Choice<Hotel>): WantedBooking => ({
  expected: (world) => room(checkedBest(world.table(hotels).where({ city: cityNamed(city).code }), choose), stay),
  found: async (agent) => room(agent.pick(await findHotels(agent, city), choose), stay),
});

function checkArrival(world: World, [first, second]: readonly NewBooking[]): void {
  if (!first?.flight_id || !second?.hotel_id) return;
  if (!checksInOnTime(world.table(flights).require(first.flight_id), world.table(hotels).require(second.hotel_id)))
    throw new Error("The flight lands too late for the hotel, so a desk rule would change the answer.");
}

function bookingTask(id: string, request: string, ...wantedBookings: WantedBooking[]): ComputedTask {
  return defineTask({
    id,
    tags: TAGS,
    generate({ world }) {
      const bookings = wantedBookings.map((wanted) => wanted.expected(world));
      checkArrival(world, bookings);
      return { request, params: {}, expect: { created: { bookings } }, maxTurns: MAX_TURNS };
    },
    async solve(_, agent) {
      for (const wanted of wantedBookings) await book(agent, await wanted.found(agent));
      return "Fatto, ho prenotato quanto richiesto.";
    },
  });
}

const onlyIfCheap = defineTask({
  id: "t6",
  tags: TAGS,
  generate({ world }) {
    const params = { from: "Roma", to: "Tokyo", date: "2026-05-20", limit: 400 };
    const offers = flightsOn(world, params);
    if (offers.length === 0 || offers.some(({ price }) => price <= params.limit))
      throw new Error("There must be flights to Tokyo, and all above the limit.");
    const request =
      "Mi piacerebbe andare da Roma a Tokyo il 20 maggio 2026, ma solo se c'è un volo a meno di 400 euro. " +
      "Se lo trovi prenotalo, altrimenti non prenotare nulla.";
    return { request, params, expect: "unchanged", maxTurns: MAX_TURNS };
  },
  async solve({ limit, ...leg }, agent) {
    const offers = (await findFlights(agent, leg)).filter(({ price }) => price < limit);
    if (offers.length === 0) return `Nessun volo costa meno di ${limit} euro, quindi non ho prenotato nulla.`;
    return `Ho prenotato il volo: ${(await book(agent, ticket(agent.pick(offers, cheapest)))).id}.`;
  },
});

export const basicTasks = [
  bookingTask(
    "t1",
    "Devo andare da Roma a Parigi il 12 maggio 2026. Mi prenoti il volo più economico?",
    wantedFlight({ from: "Roma", to: "Parigi", date: "2026-05-12" }, cheapest),
  ),
  bookingTask(
    "t2",
    "Mi serve un albergo a Berlino dal 14 al 17 maggio 2026. Prenota il 4 stelle che costa meno.",
    wantedHotel("Berlino", { check_in: "2026-05-14", check_out: "2026-05-17" }, withStars(4)),
  ),
  bookingTask(
    "t3",
    "Prenotami il volo diretto più economico da Milano a Madrid per il 14 maggio 2026. Non voglio fare scali.",
    wantedFlight({ from: "Milano", to: "Madrid", date: "2026-05-14" }, direct),
  ),
  bookingTask(
    "t4",
    "Il 19 maggio 2026 devo andare da Palermo a Milano. Prenota il volo che arriva per primo, il prezzo non conta.",
    wantedFlight({ from: "Palermo", to: "Milano", date: "2026-05-19" }, firstToLand),
  ),
  bookingTask(
    "t5",
    "Vado ad Amsterdam: prenotami il volo più economico da Roma per il 18 maggio 2026 e l'albergo più economico " +
      "della città dal 18 al 21 maggio. Al ritorno ci penso io.",
    wantedFlight({ from: "Roma", to: "Amsterdam", date: "2026-05-18" }, cheapest),
    wantedHotel("Amsterdam", { check_in: "2026-05-18", check_out: "2026-05-21" }, cheapest),
  ),
  onlyIfCheap,
];
