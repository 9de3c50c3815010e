import type { Expect, Fact, GeneratedTask, GeneratorContext, Random, World } from "afterstate";
import { type City, TOKYO } from "./cities.ts";
import { customer, TRIP_ASKS } from "./customer.ts";
import { inventHotels } from "./lodging.ts";
import type { Leg, NewBooking } from "./steps.ts";
import { type Booking, bookings, type Flight, flights, type Hotel, hotels } from "./tables.ts";
import { DAYS, inventFlight, ROUTES, type Route, routeBetween } from "./timetable.ts";
import { Voice } from "./voice.ts";

export const EUROPEAN_ROUTES = ROUTES.filter(({ from, to }) => from !== TOKYO && to !== TOKYO);

/** Of the draws in which no desk rule changes the answer, the share that is kept. */
const EASY_SHARE = 0.3;

export const reverse = ({ from, to }: Route): Route => routeBetween(to, from) as Route;

export const created = (...made: NewBooking[]): Expect => ({ created: { bookings: made } });

/**
 * A task in the making. The flights and hotels that it concerns are drawn afresh, so that an answer remembered from
 * one task is of no use in another.
 */
export class Draft {
  readonly random: Random;
  readonly voice: Voice;
  private readonly world: World;

  constructor({ random, world }: GeneratorContext) {
    this.random = random;
    this.world = world;
    this.voice = new Voice(random);
  }

  route(): Route {
    return this.random.pick(EUROPEAN_ROUTES);
  }

  /** A day with `spare` more days on sale after it. Never the first, which has the schemas' example flight. */
  date(spare = 0): string {
    return this.random.pick(DAYS.slice(1, DAYS.length - spare));
  }

  leg({ from, to }: Route, date: string): Leg {
    return { from: this.voice.city(from), to: this.voice.city(to), date };
  }

  /** Replaces a day's flights, and returns what the table then holds. */
  flights(route: Route, date: string, count = this.random.int(7, 10)): Flight[] {
    const table = this.world.table(flights);
    const match = { from: route.from.code, to: route.to.code, date };
    for (const { id } of table.where(match)) table.delete(id);
    for (let made = 0; made < count; made++) table.insert(inventFlight(this.random, route, date));
    return table.where(match);
  }

  /** Replaces a city's hotels, and returns what the table then holds. */
  hotels(city: City, count?: number): Hotel[] {
    const table = this.world.table(hotels);
    for (const { id } of table.where({ city: city.code })) table.delete(id);
    for (const hotel of inventHotels(this.random, city, count)) table.insert(hotel);
    return table.where({ city: city.code });
  }

  /** Gives the customer these bookings, listed in no order, and returns them in the order given. */
  alreadyBooked(made: readonly NewBooking[]): Booking[] {
    const rows = made.map((booking) => ({ id: `BK-${this.random.code(6)}`, ...booking }));
    for (const row of this.random.shuffle(rows)) this.world.table(bookings).insert(row);
    return rows;
  }

  /** Whether to keep this draw. Most that are kept turn on a desk rule; some don't, so that a rule is no safe guess. */
  keeps(ruleMatters: boolean): boolean {
    return ruleMatters || this.random.chance(EASY_SHARE);
  }

  /** What the customer says when asked about a journey, and about the stay after it. */
  factsOf(route: Pick<Route, "from" | "to">, date: string, nights?: number): Fact[] {
    const { voice } = this;
    const [way, day] = [voice.between(route), voice.on(date)];
    const facts = [
      { ask: TRIP_ASKS.route, say: voice.say(`I'm flying ${way}.`, `Volo ${way}.`) },
      { ask: TRIP_ASKS.date, say: voice.say(`I leave ${day}.`, `Parto ${day}.`) },
    ];
    if (!nights) return facts;
    const stay = `${voice.nights(nights)} ${voice.in(route.to)}`;
    return [...facts, { ask: TRIP_ASKS.nights, say: voice.say(`I'm staying ${stay}.`, `Mi fermo ${stay}.`) }];
  }

  task<Params>(sentences: readonly string[], params: Params, expect: Expect, facts: Fact[]): GeneratedTask<Params> {
    const { voice } = this;
    return { request: voice.message(sentences), params, expect, user: customer(voice, facts), tags: [voice.language] };
  }
}
