// What a customer wants from a flight or a hotel: how those preferences are drawn, which offer meets them, and how they
// are worded.

import type { Random } from "afterstate";
import { cheapest } from "../offers.ts";
import { checksInOnTime } from "../rules/index.ts";
import type { Flight, Hotel } from "../tables.ts";
import type { Wording } from "../wording.ts";

export interface FlightPreferences {
  readonly need: "nothing" | "direct" | "checked_bag" | "refundable";
  readonly notBefore: string | null;
}

export interface HotelPreferences {
  readonly need: "nothing" | "breakfast" | "refundable";
  readonly minStars: number;
}

/** Most customers can't leave before the afternoon, because the check-in rule only matters after a late flight. */
export function drawFlightPreferences(random: Random, chanceOfLate = 0.8): FlightPreferences {
  const need = random.pick(["nothing", "direct", "checked_bag", "refundable"]);
  return { need, notBefore: random.chance(chanceOfLate) ? `${random.int(14, 17)}:${random.pick(["00", "30"])}` : null };
}

export function drawHotelPreferences(random: Random): HotelPreferences {
  return { need: random.pick(["nothing", "breakfast", "refundable"]), minStars: random.pick([0, 3, 4]) };
}

export function suitableFlights(offers: readonly Flight[], { need, notBefore }: FlightPreferences): Flight[] {
  const meetsNeed = (flight: Flight): boolean =>
    need === "nothing" || (need === "direct" ? flight.stops === 0 : flight[need]);
  return offers.filter((flight) => meetsNeed(flight) && flight.departs >= (notBefore ?? ""));
}

export function bestFlight(offers: readonly Flight[], preferences: FlightPreferences): Flight | undefined {
  return cheapest(suitableFlights(offers, preferences));
}

/**
 * Returns the cheapest suitable hotel. With `landing`, it considers only those that the check-in rule allows after that
 * flight.
 */
export function bestHotel(
  offers: readonly Hotel[],
  preferences: HotelPreferences,
  landing?: Flight,
): Hotel | undefined {
  const { need, minStars } = preferences;
  const suitable = offers.filter((hotel) => hotel.stars >= minStars && (need === "nothing" || hotel[need]));
  return cheapest(suitable.filter((hotel) => !landing || checksInOnTime(landing, hotel)));
}

/**
 * Returns the best hotel after a flight, and whether the check-in rule changed the choice. Returns undefined if there
 * is no single best hotel, either with the rule or without it.
 */
export function hotelAfter(
  landing: Flight | undefined,
  offers: readonly Hotel[],
  preferences: HotelPreferences,
): { hotel: Hotel; ruleMatters: boolean } | undefined {
  const [hotel, ignoringRule] = [landing && bestHotel(offers, preferences, landing), bestHotel(offers, preferences)];
  return hotel && ignoringRule && { hotel, ruleMatters: hotel !== ignoringRule };
}

/** Returns words such as "the cheapest direct flight leaving at 15:00 or later". */
export function flightWords(wording: Wording, { need, notBefore }: FlightPreferences): string {
  const flight = {
    nothing: wording.say("the cheapest flight", ["il volo più economico", "il volo meno caro"]),
    direct: wording.say(
      ["the cheapest direct flight", "the cheapest non-stop flight"],
      ["il volo diretto più economico", "il volo senza scali meno caro"],
    ),
    checked_bag: wording.say(
      ["the cheapest flight with a checked bag included", "the cheapest flight that includes a checked bag"],
      ["il volo più economico con bagaglio da stiva incluso", "il volo meno caro che includa il bagaglio da stiva"],
    ),
    refundable: wording.say("the cheapest refundable flight", "il volo rimborsabile più economico"),
  }[need];
  if (!notBefore) return flight;
  return `${flight} ${wording.say(
    [`leaving at ${notBefore} or later`, `leaving no earlier than ${notBefore}`],
    [`tra quelli che partono dalle ${notBefore} in poi`, `in partenza non prima delle ${notBefore}`],
  )}`;
}

/** Returns words such as "the cheapest refundable hotel with at least 4 stars". */
export function hotelWords(wording: Wording, { need, minStars }: HotelPreferences): string {
  const hotel =
    need === "refundable"
      ? wording.say("the cheapest refundable hotel", "l'albergo rimborsabile più economico")
      : wording.say("the cheapest hotel", ["l'albergo più economico", "l'hotel meno caro"]);
  const features = [
    minStars > 0 && wording.say(`at least ${minStars} stars`, `almeno ${minStars} stelle`),
    need === "breakfast" && wording.say("breakfast included", "colazione inclusa"),
  ].filter(Boolean);
  return features.length
    ? `${hotel} ${wording.say("with", "con")} ${features.join(wording.say(" and ", " e "))}`
    : hotel;
}
