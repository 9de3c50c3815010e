import { remembered } from "../../world/remember.js";

const DAY_MS = 86_400_000;

// Generators turn the same few hundred days to and from text at every reset.
const midnight = remembered((date: string) => Date.parse(`${date.slice(0, 10)}T00:00:00Z`));
const dateAt = remembered((time: number) => new Date(time).toISOString().slice(0, 10));

/** `addDays("2026-02-27", 3)` is `"2026-03-02"`. */
export function addDays(date: string, days: number): string {
  return dateAt(midnight(date) + days * DAY_MS);
}

/** Whole days from one date to another; negative when `to` is earlier. */
export function daysBetween(from: string, to: string): number {
  return Math.round((midnight(to) - midnight(from)) / DAY_MS);
}

/** 0 for Sunday to 6 for Saturday. */
export function weekday(date: string): number {
  return new Date(midnight(date)).getUTCDay();
}

const partsOf = remembered((date: string) => date.slice(0, 10).split("-").map(Number) as [number, number, number]);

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
