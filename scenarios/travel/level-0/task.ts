import type { Expect, Fact } from "afterstate";
import { ASKS, phrases } from "afterstate/kit";
import { BaseTask } from "../base-task.ts";
import { TOKYO } from "../cities.ts";
import type { Leg } from "../offers.ts";
import { type Booking, bookings } from "../tables.ts";
import { DAYS_ON_SALE, ROUTES, type Route, routeBetween } from "../timetable.ts";
import type { NewBooking } from "./steps.ts";

/** The ways in which an agent may ask for each detail of a trip. */
const ASKS_ABOUT = {
  route: phrases(
    "where from, which city, what city, which airport, what airport, departure city, departure airport, origin",
    "departing from, leaving from, flying from, starting point, where fly, where start, where based, destination",
    "where depart, departure point, home airport, home city, quale scalo, che scalo, dove trova",
    "da dove, quale città, che città, quale aeroporto, che aeroporto, città partenza, aeroporto partenza",
    "luogo partenza, punto partenza, origine, destinazione",
  ),
  date: [...ASKS.dates, ...phrases("date, day, when, data, giorno")],
  nights: phrases(
    "how many nights, number nights, how long, how many days, length stay, duration, check out, checkout, until, dates",
    "which nights, when return, when back, return date, quando riparte, quando rientra, quando torna, quanto dura",
    "quante notti, numero notti, quanto tempo, quanti giorni, durata, fino, quanto ferma, quanto resta, quali date",
  ),
};

export const EUROPEAN_ROUTES = ROUTES.filter(({ from, to }) => from !== TOKYO && to !== TOKYO);

/** When no desk rule changes a task's answer, the task is kept with this probability. */
const EASY_TASK_CHANCE = 0.3;

export const reverse = ({ from, to }: Route): Route => routeBetween(to, from) as Route;

/** Builds one task of level 0. The customer is already signed in, so there is no identity check. */
export class CustomerTask extends BaseTask {
  /** A request sets this to give the whole expectation itself, in place of calling `creates` and `deletes`. */
  expectation: Expect | undefined;

  drawRoute(): Route {
    return this.random.pick(EUROPEAN_ROUTES);
  }

  /**
   * Draws a day that has `spare` more days on sale after it. It is never the first day, which has the example flight of
   * the tools' schemas.
   */
  drawDate(spare = 0): string {
    return this.random.pick(DAYS_ON_SALE.slice(1, DAYS_ON_SALE.length - spare));
  }

  leg({ from, to }: Route, date: string): Leg {
    return { from: this.wording.city(from), to: this.wording.city(to), date };
  }

  /** Gives the customer these bookings. They are stored in random order, and returned in the order given. */
  addBookings(made: readonly NewBooking[]): Booking[] {
    const rows = made.map((booking) => ({ id: `BK-${this.random.code(6)}`, ...booking }));
    for (const row of this.random.shuffle(rows)) this.world.table(bookings).insert(row);
    return rows;
  }

  /**
   * Returns whether to keep this draw. Most kept tasks depend on a desk rule, but some don't, so that an agent can't
   * assume that one always applies.
   */
  shouldKeep(ruleMatters: boolean): boolean {
    return ruleMatters || this.random.chance(EASY_TASK_CHANCE);
  }

  /** Returns the customer's answers to questions about a journey and the stay after it. */
  journeyFacts(route: Pick<Route, "from" | "to">, date: string, nights?: number): Fact[] {
    const { wording } = this;
    const [way, day] = [wording.between(route), wording.on(date)];
    const facts = [
      { ask: ASKS_ABOUT.route, say: wording.say(`I'm flying ${way}.`, `Volo ${way}.`) },
      { ask: ASKS_ABOUT.date, say: wording.say(`I leave ${day}.`, `Parto ${day}.`) },
    ];
    if (!nights) return facts;
    const stay = `${wording.nights(nights)} ${wording.in(route.to)}`;
    return [...facts, { ask: ASKS_ABOUT.nights, say: wording.say(`I'm staying ${stay}.`, `Mi fermo ${stay}.`) }];
  }

  /** Says the request, expects the bookings that are `due`, adds the facts, and returns `params`. */
  saysRequest<Params>(sentences: readonly string[], params: Params, due: readonly NewBooking[], facts: Fact[]): Params {
    this.say(...sentences);
    for (const booking of due) this.creates(bookings, booking);
    this.facts.push(...facts);
    return params;
  }
}
