import { memoized } from "../../world/index.js";

const DAY_MS = 86_400_000;

// Generators turn the same few hundred days to and from text at every reset.
const dayOf = memoized((date: string) => Date.parse(`${date.slice(0, 10)}T00:00:00Z`) / DAY_MS);
const dateOf = memoized((day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10));

/** `addDays("2026-02-27", 3)` is `"2026-03-02"`. */
export function addDays(date: string, days: number): string {
  return dateOf(dayOf(date) + days);
}

/** Whole days from one date to another; negative when `to` is earlier. */
export function daysBetween(from: string, to: string): number {
  return dayOf(to) - dayOf(from);
}

/** 0 for Sunday to 6 for Saturday. */
export function weekday(date: string): number {
  return new Date(dayOf(date) * DAY_MS).getUTCDay();
}

const partsOf = memoized((date: string) => date.slice(0, 10).split("-").map(Number) as [number, number, number]);

const MONTHS = {
  en: "January February March April May June July August September October November December".split(" "),
  it: "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre".split(" "),
};

/** `"2 March 2026"`, the same under any locale of the machine. */
export function spokenDate(date: string, language: keyof typeof MONTHS = "en"): string {
  const [year, month, day] = partsOf(date);
  return `${day} ${MONTHS[language][month - 1]} ${year}`;
}

/** The inverse of `spokenDate` in English: `"2 March 2026"` is `"2026-03-02"`. */
export function isoDate(spoken: string): string {
  return new Date(`${spoken} UTC`).toISOString().slice(0, 10);
}
