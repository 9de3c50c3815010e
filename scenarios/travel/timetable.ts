import { Random } from "afterstate";
import { addDays } from "afterstate/kit";
import { AMSTERDAM, BERLIN, type City, HUBS, MADRID, MILAN, PARIS, ROME, SPOKES, TOKYO, VIENNA } from "./cities.ts";
import type { Flight } from "./tables.ts";

const MINUTES_PER_DAY = 24 * 60;
export const ANY_TIME = "any time";

const twoDigits = (count: number): string => String(count).padStart(2, "0");

/** Formats minutes since midnight: 485 is `08:05`, and 1890 is `07:30+1`. */
export function timeAt(minutes: number): string {
  const days = Math.floor(minutes / MINUTES_PER_DAY);
  return `${twoDigits(Math.floor((minutes % MINUTES_PER_DAY) / 60))}:${twoDigits(minutes % 60)}${days ? `+${days}` : ""}`;
}

/** Does the inverse of `timeAt`. `any time` counts as later than every other time. */
export function minutesOf(time: string): number {
  if (time === ANY_TIME) return Number.POSITIVE_INFINITY;
  return Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5)) + Number(time.slice(6)) * MINUTES_PER_DAY;
}

export const FIRST_DAY = "2026-05-11";
export const DAYS_ON_SALE = Array.from({ length: 12 }, (_, day) => addDays(FIRST_DAY, day));

export const AIRLINES = ["Aerolume", "Borealis Jet", "Cirrovia", "Maestrale Air", "Nuvola Wings", "Zefiria"];

const FIRST_DEPARTURE = 6 * 60;
const TOKYO_AHEAD = 7 * 60;

export interface Route {
  readonly from: City;
  readonly to: City;
  /** How long a direct flight takes, in minutes. */
  readonly minutes: number;
}

const LINKS: readonly (readonly [City, City])[] = [
  [ROME, MILAN],
  ...HUBS.flatMap((hub) => [...SPOKES, TOKYO].map((other) => [hub, other] as const)),
  [PARIS, BERLIN],
  [PARIS, MADRID],
  [BERLIN, VIENNA],
  [AMSTERDAM, MADRID],
  [AMSTERDAM, VIENNA],
];

function flyingTime(one: City, other: City): number {
  if (other === TOKYO) return 750;
  if (other === MILAN) return 70;
  return 5 * new Random(`travel/${one.code}/${other.code}`).int(19, 28);
}

export const ROUTES: readonly Route[] = LINKS.flatMap(([one, other]) => {
  const minutes = flyingTime(one, other);
  return [
    { from: one, to: other, minutes },
    { from: other, to: one, minutes },
  ];
});

export function routeBetween(from: City, to: City): Route | undefined {
  return ROUTES.find((route) => route.from === from && route.to === to);
}

/**
 * Invents a flight. Those within Europe land before midnight. A stop makes a flight cheaper, and extras make it dearer.
 */
export function inventFlight(random: Random, { from, to, minutes }: Route, date: string): Flight {
  const far = from === TOKYO || to === TOKYO;
  const stops = random.chance(0.3) ? 1 : 0;
  const duration = minutes + 5 * random.int(0, 2) + stops * 5 * random.int(16, 36);
  const departs = 5 * random.int(FIRST_DEPARTURE / 5, (far ? 22 * 60 : MINUTES_PER_DAY - 5 - duration) / 5);
  const zoneShift = to === TOKYO ? TOKYO_AHEAD : from === TOKYO ? -TOKYO_AHEAD : 0;
  const checked_bag = random.chance(0.5);
  const refundable = random.chance(0.5);
  const fare = far ? random.int(690, 1380) : random.int(69, 239);
  return {
    id: `FL-${random.code(6)}`,
    airline: random.pick(AIRLINES),
    from: from.code,
    to: to.code,
    date,
    departs: timeAt(departs),
    arrives: timeAt(departs + duration + zoneShift),
    stops,
    price: Math.round(fare * (stops ? 0.7 : 1)) + (checked_bag ? 25 : 0) + (refundable ? 20 : 0),
    checked_bag,
    refundable,
  };
}

/**
 * Returns the base state's flights. Each route and day has its own seed, so adding a route or a day changes no other
 * flight.
 */
export function scheduledFlights(route: Route, date: string): Flight[] {
  const random = new Random(`travel/${route.from.code}/${route.to.code}/${date}`);
  return Array.from({ length: random.int(6, 8) }, () => inventFlight(random, route, date));
}
