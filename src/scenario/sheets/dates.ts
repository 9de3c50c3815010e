// Dates and times as spreadsheets write them.
import { namesOfMonth } from "../../values/index.js";

export type DateOrder = "dmy" | "mdy";

export interface SpeltDate {
  /** Of two digits or four. */
  readonly year: string;
  /** Month and day under each order in which the text can be read. */
  readonly readings: { readonly [Order in DateOrder]?: readonly [month: number, day: number] | undefined };
  /** Whether the text says which order its file uses. */
  readonly ordered: boolean;
  /** In ISO form, with its zone if it has one. */
  readonly time: string | undefined;
}

/** Text that is already in ISO form is the data itself, and stays as it is. */
export const isIso = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:\d\d)?)?)?$/.test(text);

const MONTHS = new Map(
  Array.from({ length: 12 }, (_, at) => namesOfMonth(at + 1).map((name) => [name, at + 1] as const)).flat(),
);

const TIME = /(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

/** Undefined for a time that no clock shows. */
function isoTime([, hours, minutes, seconds = "00", fraction = "", half, zone]: RegExpExecArray): string | undefined {
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const digits = zone?.replace(":", "").padEnd(5, "0") ?? "";
  const offset = !zone ? "" : /[1-9]/.test(zone) ? `${digits.slice(0, 3)}:${digits.slice(3)}` : "Z";
  return `${String(hour).padStart(2, "0")}:${minutes}:${seconds}${fraction.replace(",", ".")}${offset}`;
}

function dayOf(text: string): Omit<SpeltDate, "time"> | undefined {
  const fixed = (year: string, month: number | undefined, day: string): Omit<SpeltDate, "time"> | undefined => {
    const reading = month === undefined ? undefined : ([month, Number(day)] as const);
    return reading && { year, readings: { dmy: reading, mdy: reading }, ordered: false };
  };
  const named = (name: string): number | undefined => MONTHS.get(name.toLowerCase());
  const parts = (shape: RegExp): [string, string, string] | undefined =>
    shape.exec(text)?.slice(1) as [string, string, string] | undefined;

  const yearFirst = parts(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/);
  if (yearFirst) return fixed(yearFirst[0], Number(yearFirst[1]), yearFirst[2]);
  // With points the day always comes first. A short year needs both its zeros, which tells it from a version.
  const dotted = parts(/^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$/) ?? parts(/^(\d\d)\.(\d\d)\.(\d\d)$/);
  if (dotted) return fixed(dotted[2], Number(dotted[1]), dotted[0]);
  const dayFirst = parts(/^(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]+)\.?,?[ -](\d{4}|\d\d)$/i);
  if (dayFirst) return fixed(dayFirst[2], named(dayFirst[1]), dayFirst[0]);
  const monthFirst = parts(/^([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i);
  if (monthFirst) return fixed(monthFirst[2], named(monthFirst[0]), monthFirst[1]);
  const open = parts(/^(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)$/);
  if (!open) return undefined;
  const [first, second] = [Number(open[0]), Number(open[1])];
  const readings = {
    dmy: second <= 12 ? ([second, first] as const) : undefined,
    mdy: first <= 12 ? ([first, second] as const) : undefined,
  };
  return { year: open[2], readings, ordered: !readings.dmy !== !readings.mdy };
}

/** Undefined for text that doesn't have the shape of a date. Whether that day exists is left to `isoDay`. */
export function readDate(text: string): SpeltDate | undefined {
  if (text.length > 60) return undefined;
  const clock = TIME.exec(text);
  const time = clock ? isoTime(clock) : undefined;
  if (clock && !time) return undefined;
  const day = dayOf(text.slice(0, clock?.index).replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, ""));
  return day && { ...day, time };
}

/** Undefined for a day that the calendar doesn't have. */
export function isoDay(year: number, [month, day]: readonly [number, number]): string | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}
