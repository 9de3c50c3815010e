// Parses dates and times in the forms that spreadsheets write.
import { namesOfMonth } from "../../values/index.js";

export type DateOrder = "dmy" | "mdy";

export interface ParsedDate {
  /** The year as it was written, with two or four digits. */
  readonly year: string;
  /** The month and day under each order in which the text can be read. */
  readonly readings: { readonly [Order in DateOrder]?: readonly [month: number, day: number] | undefined };
  /** Whether only one order is possible, so that this date shows which one its file uses. */
  readonly ordered: boolean;
  /** The time in ISO form, with its zone if it has one. */
  readonly time: string | undefined;
}

/** Whether the text is a date or a time in ISO form. Such text needs no conversion. */
export const isIso = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:\d\d)?)?)?$/.test(text);

const MONTHS = new Map(
  Array.from({ length: 12 }, (_, at) => namesOfMonth(at + 1).map((name) => [name, at + 1] as const)).flat(),
);

const TIME = /(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

/** Converts a match of `TIME` to ISO form. Undefined if it is out of range, like 25:00. */
function isoTime(match: RegExpExecArray): string | undefined {
  const [, hours, minutes, seconds = "00", fraction = "", meridiem, zone] = match;
  if (Number(hours) > (meridiem ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const hour = meridiem ? (Number(hours) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hours);
  const digits = zone?.replace(":", "").padEnd(5, "0") ?? "";
  const offset = !zone ? "" : /[1-9]/.test(zone) ? `${digits.slice(0, 3)}:${digits.slice(3)}` : "Z";
  return `${String(hour).padStart(2, "0")}:${minutes}:${seconds}${fraction.replace(",", ".")}${offset}`;
}

function dayOf(text: string): Omit<ParsedDate, "time"> | undefined {
  const unambiguous = (year: string, month: number | undefined, day: string): Omit<ParsedDate, "time"> | undefined => {
    const reading = month === undefined ? undefined : ([month, Number(day)] as const);
    return reading && { year, readings: { dmy: reading, mdy: reading }, ordered: false };
  };
  const monthNamed = (name: string): number | undefined => MONTHS.get(name.toLowerCase());
  const parts = (shape: RegExp): [string, string, string] | undefined =>
    shape.exec(text)?.slice(1) as [string, string, string] | undefined;

  const yearFirst = parts(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/);
  if (yearFirst) return unambiguous(yearFirst[0], Number(yearFirst[1]), yearFirst[2]);
  // In a dotted date the day always comes first. With a two-digit year, the day and month need two digits too, so that
  // a version number such as 1.2.24 is not taken for a date.
  const dotted = parts(/^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$/) ?? parts(/^(\d\d)\.(\d\d)\.(\d\d)$/);
  if (dotted) return unambiguous(dotted[2], Number(dotted[1]), dotted[0]);
  const dayFirst = parts(/^(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]+)\.?,?[ -](\d{4}|\d\d)$/i);
  if (dayFirst) return unambiguous(dayFirst[2], monthNamed(dayFirst[1]), dayFirst[0]);
  const monthFirst = parts(/^([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i);
  if (monthFirst) return unambiguous(monthFirst[2], monthNamed(monthFirst[0]), monthFirst[1]);
  const numeric = parts(/^(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)$/);
  if (!numeric) return undefined;
  const [first, second] = [Number(numeric[0]), Number(numeric[1])];
  const readings = {
    dmy: second <= 12 ? ([second, first] as const) : undefined,
    mdy: first <= 12 ? ([first, second] as const) : undefined,
  };
  return { year: numeric[2], readings, ordered: !readings.dmy !== !readings.mdy };
}

/**
 * Parses a date and an optional time. Undefined if the text doesn't look like a date. `isoDay` checks that the day
 * exists.
 */
export function readDate(text: string): ParsedDate | undefined {
  if (text.length > 60) return undefined;
  const timeMatch = TIME.exec(text);
  const time = timeMatch ? isoTime(timeMatch) : undefined;
  if (timeMatch && !time) return undefined;
  const day = dayOf(text.slice(0, timeMatch?.index).replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, ""));
  return day && { ...day, time };
}

/** Formats a day as `YYYY-MM-DD`. Undefined if there is no such day, like 30 February. */
export function isoDay(year: number, [month, day]: readonly [number, number]): string | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}
