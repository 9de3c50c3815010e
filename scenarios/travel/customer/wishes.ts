// What a customer wants from a flight or a hotel: how those preferences are drawn, which offer meets them, and how they
// are worded.
import type { Random } from "afterstate";
import { cheapest } from "../choose.ts";
import { checksInOnTime } from "../rules/desk.ts";
import type { Flight, Hotel } from "../tables.ts";
import type { Voice } from "../voice.ts";

export interface FlightWish {
  readonly need: "nothing" | "direct" | "checked_bag" | "refundable";
  readonly notBefore: string | null;
}

export interface HotelWish {
  readonly need: "nothing" | "breakfast" | "refundable";
  readonly leastStars: number;
}

/** Most customers can't leave before the afternoon, because the check-in rule only matters after a late flight. */
export function flightWish(random: Random, chanceOfLate = 0.8): FlightWish {
  const need = random.pick(["nothing", "direct", "checked_bag", "refundable"]);
  return { need, notBefore: random.chance(chanceOfLate) ? `${random.int(14, 17)}:${random.pick(["00", "30"])}` : null };
}

export function hotelWish(random: Random): HotelWish {
  return { need: random.pick(["nothing", "breakfast", "refundable"]), leastStars: random.pick([0, 3, 4]) };
}

export function suitableFlights(offers: readonly Flight[], { need, notBefore }: FlightWish): Flight[] {
  const meetsNeed = (flight: Flight): boolean =>
    need === "nothing" || (need === "direct" ? flight.stops === 0 : flight[need]);
  return offers.filter((flight) => meetsNeed(flight) && flight.departs >= (notBefore ?? ""));
}

export function bestFlight(offers: readonly Flight[], wish: FlightWish): Flight | undefined {
  return cheapest(suitableFlights(offers, wish));
}

/**
 * Returns the cheapest suitable hotel. With `landing`, it considers only those that the check-in rule allows after that
 * flight.
 */
export function bestHotel(offers: readonly Hotel[], wish: HotelWish, landing?: Flight): Hotel | undefined {
  const { need, leastStars } = wish;
  const suitable = offers.filter((hotel) => hotel.stars >= leastStars && (need === "nothing" || hotel[need]));
  return cheapest(suitable.filter((hotel) => !landing || checksInOnTime(landing, hotel)));
}

/**
 * Returns the best hotel after a flight, and whether the check-in rule changed the choice. Returns undefined if there
 * is no single best hotel, either with the rule or without it.
 */
export function hotelAfter(
  landing: Flight | undefined,
  offers: readonly Hotel[],
  wish: HotelWish,
): { hotel: Hotel; ruleMatters: boolean } | undefined {
  const [hotel, regardless] = [landing && bestHotel(offers, wish, landing), bestHotel(offers, wish)];
  return hotel && regardless && { hotel, ruleMatters: hotel !== regardless };
}

/** Returns words such as "the cheapest direct flight leaving at 15:00 or later". */
export function flightWords(voice: Voice, { need, notBefore }: FlightWish): string {
  const flight = {
    nothing: voice.say("the cheapest flight", ["il volo più economico", "il volo meno caro"]),
    direct: voice.say(
      ["the cheapest direct flight", "the cheapest non-stop flight"],
      ["il volo diretto più economico", "il volo senza scali meno caro"],
    ),
    checked_bag: voice.say(
      ["the cheapest flight with a checked bag included", "the cheapest flight that includes a checked bag"],
      ["il volo più economico con bagaglio da stiva incluso", "il volo meno caro che includa il bagaglio da stiva"],
    ),
    refundable: voice.say("the cheapest refundable flight", "il volo rimborsabile più economico"),
  }[need];
  if (!notBefore) return flight;
  return `${flight} ${voice.say(
    [`leaving at ${notBefore} or later`, `leaving no earlier than ${notBefore}`],
    [`tra quelli che partono dalle ${notBefore} in poi`, `in partenza non prima delle ${notBefore}`],
  )}`;
}

/** Returns words such as "the cheapest refundable hotel with at least 4 stars". */
export function hotelWords(voice: Voice, { need, leastStars }: HotelWish): string {
  const hotel =
    need === "refundable"
      ? voice.say("the cheapest refundable hotel", "l'albergo rimborsabile più economico")
      : voice.say("the cheapest hotel", ["l'albergo più economico", "l'hotel meno caro"]);
  const features = [
    leastStars > 0 && voice.say(`at least ${leastStars} stars`, `almeno ${leastStars} stelle`),
    need === "breakfast" && voice.say("breakfast included", "colazione inclusa"),
  ].filter(Boolean);
  return features.length ? `${hotel} ${voice.say("with", "con")} ${features.join(voice.say(" and ", " e "))}` : hotel;
}
