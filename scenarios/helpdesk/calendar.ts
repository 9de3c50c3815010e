import { addDays, daysBetween, weekday } from "afterstate/kit";
import type { Employee, Holiday } from "./tables.ts";

/** This must match `now` in scenario.yaml. The instructions tell the agent the same date. */
export const TODAY = "2026-03-18";

const DAY_NAMES = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

const DAYS_OFF: readonly (readonly [string, string, readonly Holiday["office"][]])[] = [
  ["01-01", "New Year's Day", ["Ashbourne", "Dunmere", "Larkhaven"]],
  ["03-09", "Thaw Monday", ["Dunmere"]],
  ["03-12", "Charter Day", ["Larkhaven"]],
  ["04-03", "Spring Friday", ["Ashbourne", "Dunmere"]],
  ["04-06", "Spring Monday", ["Ashbourne", "Larkhaven"]],
  ["04-21", "Harbour Day", ["Dunmere"]],
  ["05-01", "May Day", ["Dunmere", "Larkhaven"]],
  ["05-14", "Founders' Day", ["Ashbourne", "Dunmere", "Larkhaven"]],
  ["05-25", "Orchard Monday", ["Ashbourne"]],
  ["06-10", "Lantern Day", ["Larkhaven"]],
  ["06-20", "Midsummer Fair", ["Ashbourne", "Dunmere"]],
  ["06-24", "Regatta Day", ["Dunmere"]],
  ["07-07", "Works Holiday", ["Ashbourne", "Larkhaven"]],
  ["07-17", "Foundry Day", ["Ashbourne", "Dunmere"]],
  ["10-12", "Harvest Monday", ["Ashbourne", "Dunmere", "Larkhaven"]],
  ["12-25", "Winter Holiday", ["Ashbourne", "Dunmere", "Larkhaven"]],
];

export const HOLIDAYS: readonly Holiday[] = DAYS_OFF.flatMap(([date, name, offices]) =>
  offices.map((office) => ({ id: `${office}-${date}`, office, date: `2026-${date}`, name })),
);

export interface Period {
  readonly start: string;
  readonly end: string;
}

export const fromToday = (days: number): string => addDays(TODAY, days);
export const daysSince = (date: string): number => daysBetween(date, TODAY);

/** Returns the same day of the month, `months` later. That month must have such a day. */
export function addMonths(date: string, months: number): string {
  const [year, month, day] = date.split("-").map(Number) as [number, number, number];
  return new Date(Date.UTC(year, month - 1 + months, day)).toISOString().slice(0, 10);
}

export const fullYearsSince = (date: string): number =>
  Number(TODAY.slice(0, 4)) - Number(date.slice(0, 4)) - (date.slice(5) > TODAY.slice(5) ? 1 : 0);

export const overlap = (a: Period, b: Period): boolean => a.start <= b.end && b.start <= a.end;
export const coversToday = (period: Period): boolean => overlap(period, { start: TODAY, end: TODAY });

/** Every task counts working days many times, so the days of the year are listed once, here. */
const YEAR = Array.from({ length: 365 }, (_, at) => addDays("2026-01-01", at)).map((date) => ({
  date,
  name: DAY_NAMES[weekday(date)] as string,
}));

/** Returns the person's working days in the period. Only days in 2026 count. */
export function workingDays(person: Employee, { start, end }: Period, holidays = HOLIDAYS): string[] {
  const isOpen = (date: string) => !holidays.some((each) => each.date === date && each.office === person.office);
  return YEAR.slice(Math.max(0, daysBetween("2026-01-01", start)), Math.max(0, daysBetween("2026-01-01", end) + 1))
    .filter(({ date, name }) => person.work_days.includes(name) && isOpen(date))
    .map(({ date }) => date);
}

/** Returns the `start`, `end` and `days` of a leave record that covers these working days. */
export function spanOf(days: readonly string[]): Period & { readonly days: number } {
  return { start: days[0] as string, end: days.at(-1) as string, days: days.length };
}
