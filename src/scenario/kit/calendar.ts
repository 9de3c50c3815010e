// Date arithmetic and formatting that give the same result in any time zone and locale. Dates are `YYYY-MM-DD` strings,
// and a time after the date is ignored.
import { memoize } from "../../world/index.js";

const DAY_MS = 86_400_000;

// These are memoized because generators convert the same few hundred dates at every reset.
const toDayNumber = memoize((date: string) => Date.parse(`${date.slice(0, 10)}T00:00:00Z`) / DAY_MS);
const fromDayNumber = memoize((day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10));

/** Adds days to a `YYYY-MM-DD` date, or subtracts them if negative. `addDays("2026-02-27", 3)` is `"2026-03-02"`. */
export function addDays(date: string, days: number): string {
  return fromDayNumber(toDayNumber(date) + days);
}

/** The number of days from one `YYYY-MM-DD` date to another. It is negative when `to` is earlier. */
export function daysBetween(from: string, to: string): number {
  return toDayNumber(to) - toDayNumber(from);
}

/** The day of the week of a `YYYY-MM-DD` date, from 0 for Sunday to 6 for Saturday. */
export function weekday(date: string): number {
  return new Date(toDayNumber(date) * DAY_MS).getUTCDay();
}

const partsOf = memoize((date: string) => date.slice(0, 10).split("-").map(Number) as [number, number, number]);

const MONTHS = {
  en: "January February March April May June July August September October November December".split(" "),
  it: "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre".split(" "),
};

/** Writes a date as a person would, whatever the machine's locale. `spokenDate("2026-03-02")` is `"2 March 2026"`. */
export function spokenDate(date: string, language: keyof typeof MONTHS = "en"): string {
  const [year, month, day] = partsOf(date);
  return `${day} ${MONTHS[language][month - 1]} ${year}`;
}

/** The inverse of `spokenDate`, for English only. `isoDate("2 March 2026")` is `"2026-03-02"`. */
export function isoDate(spoken: string): string {
  return new Date(`${spoken} UTC`).toISOString().slice(0, 10);
}
