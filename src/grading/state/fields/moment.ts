import type { Json } from "../../../world/index.js";

/** A date, a time of day, or both, as written. */
export interface Moment {
  /** The start of the day, in seconds since 1970. Undefined for a time of day without a date. */
  readonly day: number | undefined;
  /** Whole seconds into the day. Undefined for a date without a time. */
  readonly time: number | undefined;
  /** The digits after the seconds' point, without zeros at the end. */
  readonly fraction: string;
  /** Seconds ahead of UTC; absent where no zone is written. */
  readonly offset: number | undefined;
}

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/i;
const TIME = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?(?: ?(Z|UTC|([+-])(\d\d)(?::?(\d\d))?))?$/i;

/** Reads ISO 8601, and the forms in which SQL databases print times. */
export function parseMoment(value: Json | undefined): Moment | undefined {
  if (typeof value !== "string") return undefined;
  const [, date, clock] = DATE.exec(value) ?? [value, undefined, value];
  const day = date === undefined ? undefined : Date.parse(`${date}T00:00:00Z`) / 1000;
  // Date.parse rolls 30 February over into March.
  if (day !== undefined && new Date(day * 1000).getUTCDate() !== Number(date?.slice(8))) return undefined;
  if (clock === undefined) return { day, time: undefined, fraction: "", offset: undefined };
  const parts = TIME.exec(clock);
  if (!parts) return undefined;
  const [, hours, minutes, seconds = 0, digits = "", zone, sign, zoneHours = 0, zoneMinutes = 0] = parts;
  let length = digits.length;
  while (digits[length - 1] === "0") length--;
  const offset = (sign === "-" ? -60 : 60) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const time = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return { day, time, fraction: digits.slice(0, length), offset: zone === undefined ? undefined : offset };
}

/**
 * Fills in missing parts as a `datetime` field does: a date means its first instant, and a time without a zone is in
 * UTC.
 */
export function withDefaultParts({ day, time = 0, fraction, offset = 0 }: Moment): Moment {
  return { day, time, fraction, offset };
}

/** Returns a text that is the same for all spellings of one moment. Undefined if the value is not a date or a time. */
export function momentFingerprint(value: Json | undefined): string | undefined {
  const moment = parseMoment(value);
  if (!moment) return undefined;
  const { day, time = 0, fraction, offset = 0 } = moment;
  return `${day === undefined ? "T" : "@"}${(day ?? 0) + time - offset}.${fraction}`;
}

/**
 * Compares only the parts that the bound has, so the host's time zone never matters. Returns NaN if the value lacks one
 * of those parts.
 */
export function compareMoments(value: Moment, bound: Moment): number {
  const gap = (part: "day" | "time" | "offset"): number =>
    bound[part] === undefined ? 0 : (value[part] ?? Number.NaN) - bound[part];
  const seconds = gap("day") + gap("time") - gap("offset");
  if (seconds !== 0 || bound.time === undefined) return seconds;
  return value.fraction < bound.fraction ? -1 : Number(value.fraction > bound.fraction);
}
