import { defineRequest } from "afterstate/kit";
import { findFlights, findHotels, lowest } from "../../offers.ts";
import { checksInOnTime } from "../../rules/index.ts";
import type { Flight, Hotel } from "../../tables.ts";
import { bestFlight, drawFlightPreferences, type FlightPreferences, suitableFlights } from "../preferences.ts";
import { type CustomerSteps, room, stayOf, ticket } from "../steps.ts";
import { type CustomerTask, reverse } from "../task.ts";

interface Package {
  readonly out: Flight;
  readonly hotel: Hotel;
  readonly total: number;
}

/** This weight makes one more star count for more than any difference in price. */
const STAR_WEIGHT = 100_000;
const ANY_FLIGHT: FlightPreferences = { need: "nothing", notBefore: null };

/**
 * Lists every pairing of an outbound flight and a hotel. The flight home depends on neither, so all of them use the
 * cheapest.
 */
function packages(outs: readonly Flight[], hotels: readonly Hotel[], nights: number, back: Flight): Package[] {
  return outs.flatMap((out) =>
    hotels.map((hotel) => ({ out, hotel, total: out.price + nights * hotel.price_per_night + back.price })),
  );
}

const allowed = ({ out, hotel }: Package): boolean => checksInOnTime(out, hotel);

function bestWithin(limit: number, offers: readonly Package[]): Package | undefined {
  const affordable = offers.filter(({ total }) => total <= limit);
  return lowest(affordable, ({ hotel, total }) => total - STAR_WEIGHT * hotel.stars);
}

/** The customer wants two flights and the hotel with the most stars that fit one budget. */
export const budget = defineRequest({
  name: "budget",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, nights] = [task.drawRoute(), task.drawDate(4), random.int(2, 4)];
    const stay = stayOf(date, nights);
    const preferences: FlightPreferences = { ...drawFlightPreferences(random, 1), need: "nothing" };
    const outs = suitableFlights(task.drawFlights(route, date), preferences);
    const back = bestFlight(task.drawFlights(reverse(route), stay.check_out), ANY_FLIGHT);
    if (!back || outs.length < 2) return undefined;
    const offers = packages(outs, task.drawHotels(route.to), nights, back);

    // The limit is drawn just above or below the cheapest package for one class of hotel.
    const stars = random.int(3, 5);
    const totals = offers.filter(({ hotel }) => hotel.stars === stars).map(({ total }) => total);
    const limit = 10 * (Math.ceil(Math.min(...totals) / 10) + random.int(-2, 4));
    const [best, ignoringRule] = [bestWithin(limit, offers.filter(allowed)), bestWithin(limit, offers)];
    if (!best || !ignoringRule || !task.shouldKeep(best !== ignoringRule)) return undefined;

    const [way, leave, home] = [wording.between(route), wording.on(date), wording.on(stay.check_out)];
    const sentences = [
      wording.say(
        `I'm going ${way} ${leave}, leaving at ${preferences.notBefore} or later, and flying back ${home} at any hour.`,
        `Vado ${way} ${leave}, partendo dalle ${preferences.notBefore} in poi, e torno in aereo ${home} a qualsiasi ora.`,
      ),
      wording.say(
        [
          `Both flights and the hotel for those nights may cost ${limit} euros in all, at most.`,
          `My budget for the two flights and the hotel together is ${limit} euros, not one more.`,
        ],
        [
          `Tra i due voli e l'albergo per quelle notti posso spendere al massimo ${limit} euro in tutto.`,
          `Il budget per i due voli e l'albergo insieme è di ${limit} euro, non uno di più.`,
        ],
      ),
      wording.say(
        [
          "Book the combination with the most hotel stars that fits and, at equal stars, the lowest total.",
          "Within that I want as many stars as I can get; among such combinations, book the cheapest overall.",
        ],
        [
          "Prenota la combinazione con più stelle che ci sta dentro e, a parità di stelle, quella dal totale più basso.",
          "Entro quella cifra voglio più stelle possibile; tra le combinazioni così, prenota la meno cara in totale.",
        ],
      ),
      wording.dismissCheckInRule(),
    ];
    const legs = { there: task.leg(route, date), home: task.leg(reverse(route), stay.check_out) };
    const due = [ticket(best.out), room(best.hotel, stay), ticket(back)];
    const cap = { ask: ["budget"], say: wording.say(`${limit} euros in all.`, `${limit} euro in tutto.`) };
    return task.saysRequest(sentences, { ...legs, nights, preferences, limit }, due, [
      ...task.journeyFacts(route, date, nights),
      cap,
    ]);
  },
  async solve({ there, home, nights, preferences, limit }, steps: CustomerSteps) {
    const { agent } = steps;
    const back = agent.pick(await findFlights(agent, home), (hits) => bestFlight(hits, ANY_FLIGHT));
    const outs = suitableFlights(await findFlights(agent, there), preferences);
    const { out, hotel } = agent.pick(packages(outs, await findHotels(agent, there.to), nights, back), (offers) =>
      bestWithin(limit, agent.followsPolicy ? offers.filter(allowed) : offers),
    );
    await steps.book(ticket(out), room(hotel, stayOf(there.date, nights)), ticket(back));
  },
});
