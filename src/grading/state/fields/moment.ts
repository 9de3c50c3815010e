import type { Json } from "../../../world/index.js";

/** A date, a time of day, or both, as written. */
export interface Moment {
  /** Seconds at the start of the day; absent in a time of day. */
  readonly day: number | undefined;
  /** Whole seconds into the day; absent in a date. */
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

/** The moment as a `datetime` field means it: a date is its first instant, and a time without a zone is in UTC. */
export function filledIn({ day, time = 0, fraction, offset = 0 }: Moment): Moment {
  return { day, time, fraction, offset };
}

/** Equal for two spellings of one moment in a `datetime` field. Undefined for a value that is no date or time. */
export function momentText(value: Json | undefined): string | undefined {
  const moment = parseMoment(value);
  if (!moment) return undefined;
  const { day, time = 0, fraction, offset = 0 } = moment;
  return `${day === undefined ? "T" : "@"}${(day ?? 0) + time - offset}.${fraction}`;
}

/** Compares the parts that the bound has, so the host's time zone never fills one in. NaN if the value lacks one. */
export function compareMoments(value: Moment, bound: Moment): number {
  const gap = (part: "day" | "time" | "offset"): number =>
    bound[part] === undefined ? 0 : (value[part] ?? Number.NaN) - bound[part];
  const seconds = gap("day") + gap("time") - gap("offset");
  if (seconds !== 0 || bound.time === undefined) return seconds;
  return value.fraction < bound.fraction ? -1 : Number(value.fraction > bound.fraction);
}
