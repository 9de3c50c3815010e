import { Random } from "afterstate";
import { type City, MILAN, ROME, TOKYO } from "./cities.ts";
import type { Booking, Flight, Hotel } from "./tables.ts";
import { ANY_TIME, FIRST_DAY, type Route, routeBetween, scheduledFlights } from "./timetable.ts";

const NAME_PREFIXES = ["Hotel", "Residenza", "Palazzo", "Locanda", "Villa"];
const NAME_SUFFIXES =
  "Airone Alabastro Brezza Camelia Corallo Ginestra Girasole Lanterna Meridiana Ninfea Ondina Quarzo".split(" ");
const HOTEL_NAMES = NAME_PREFIXES.flatMap((prefix) => NAME_SUFFIXES.map((suffix) => `${prefix} ${suffix}`));

/** Hotels take their stars from this list in turn, so that any nine of them offer a choice in each common class. */
const STARS = [4, 3, 4, 2, 3, 5, 4, 3, 5];
const LATEST_CHECK_INS = ["18:00", "19:00", "20:00", "21:00", "22:00", "23:00", ANY_TIME, ANY_TIME];

/** Invents hotels with different names, in random order. Stars, extras and a late check-in make a hotel dearer. */
export function inventHotels(random: Random, city: City, count = STARS.length): Hotel[] {
  const invented = random.sample(HOTEL_NAMES, count).map((name, index) => {
    const stars = STARS[index % STARS.length] as number;
    const breakfast = random.chance(0.5);
    const refundable = random.chance(0.5);
    const late = random.int(0, LATEST_CHECK_INS.length - 1);
    return {
      id: `HT-${random.code(6)}`,
      name,
      city: city.code,
      stars,
      price_per_night: 28 * stars + random.int(-15, 35) + 5 * late + (breakfast ? 12 : 0) + (refundable ? 8 : 0),
      breakfast,
      latest_check_in: LATEST_CHECK_INS[late] as string,
      refundable,
    };
  });
  return random.shuffle(invented);
}

export function listedHotels(city: City): Hotel[] {
  return inventHotels(new Random(`travel/hotels/${city.code}`), city);
}

/**
 * The tools' schemas give this flight and the hotel below as examples. No task changes them or has one as its answer.
 */
export const EXAMPLE_FLIGHT = scheduledFlights(routeBetween(ROME, MILAN) as Route, FIRST_DAY)[0] as Flight;

export const EXAMPLE_HOTEL = listedHotels(TOKYO).find((hotel) => hotel.refundable) as Hotel;

/** The tools' schemas give this booking as an example. It is months after every task's dates, so no task touches it. */
export const EXAMPLE_BOOKING: Booking = {
  id: "BK-7QX4MD",
  kind: "hotel",
  hotel_id: EXAMPLE_HOTEL.id,
  check_in: "2026-11-09",
  check_out: "2026-11-12",
};
