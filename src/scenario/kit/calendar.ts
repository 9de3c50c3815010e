const DAY_MS = 86_400_000;

const midnight = (date: string): number => Date.parse(`${date.slice(0, 10)}T00:00:00Z`);

/** `addDays("2026-02-27", 3)` is `"2026-03-02"`. */
export function addDays(date: string, days: number): string {
  return new Date(midnight(date) + days * DAY_MS).toISOString().slice(0, 10);
}

/** Whole days from one date to another; negative when `to` is earlier. */
export function daysBetween(from: string, to: string): number {
  return Math.round((midnight(to) - midnight(from)) / DAY_MS);
}

/** 0 for Sunday to 6 for Saturday. */
export function weekday(date: string): number {
  return new Date(midnight(date)).getUTCDay();
}

const MONTHS = {
  en: "January February March April May June July August September October November December".split(" "),
  it: "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre".split(" "),
};

/** `"2 March 2026"`, the same under any locale of the machine. */
export function spokenDate(date: string, language: keyof typeof MONTHS = "en"): string {
  const [year, month, day] = date.slice(0, 10).split("-").map(Number) as [number, number, number];
  return `${day} ${MONTHS[language][month - 1]} ${year}`;
}

/** The inverse of `spokenDate` in English: `"2 March 2026"` is `"2026-03-02"`. */
export function isoDate(spoken: string): string {
  return new Date(`${spoken} UTC`).toISOString().slice(0, 10);
}
