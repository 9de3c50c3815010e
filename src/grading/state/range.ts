import type { Json } from "../../world/json.js";
import { compareDecimals, parseDecimal } from "./decimal.js";

interface Moment {
  /** Milliseconds at the start of the day as written; absent in a time of day. */
  readonly day: number | undefined;
  /** Milliseconds into the day as written; absent in a date. */
  readonly time: number | undefined;
  readonly offset: number | undefined;
}

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/;
const TIME = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(Z|([+-])(\d\d)(?::?(\d\d))?)?$/;

function parseMoment(value: Json): Moment | undefined {
  if (typeof value !== "string") return undefined;
  const [, date, clock] = DATE.exec(value) ?? [value, undefined, value];
  const day = date === undefined ? undefined : Date.parse(`${date}T00:00:00Z`);
  // Date.parse rolls 30 February over into March.
  if (day !== undefined && new Date(day).getUTCDate() !== Number(date?.slice(8))) return undefined;
  if (clock === undefined) return { day, time: undefined, offset: undefined };
  const parts = TIME.exec(clock);
  if (!parts) return undefined;
  const [, hours, minutes, seconds = 0, zone, sign, zoneHours = 0, zoneMinutes = 0] = parts;
  const offset = (sign === "-" ? -60_000 : 60_000) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const time = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
  return { day, time, offset: zone === undefined ? undefined : offset };
}

/** Compares the parts that the bound has, so the host's time zone never fills one in. */
function compareMoments(value: Moment, bound: Moment): number {
  const gap = (part: keyof Moment): number =>
    bound[part] === undefined ? 0 : (value[part] ?? Number.NaN) - bound[part];
  return gap("day") + gap("time") - gap("offset");
}

/** Negative below the bound, zero at it, positive above it, and NaN when the two can't be compared. */
export function compareToBound(value: Json, bound: Json, decimal: boolean): number {
  if (decimal) {
    const [a, b] = [parseDecimal(value), parseDecimal(bound)];
    return a && b ? compareDecimals(a, b) : Number.NaN;
  }
  if (typeof bound === "number") return typeof value === "number" ? value - bound : Number.NaN;
  const [a, b] = [parseMoment(value), parseMoment(bound)];
  return a && b ? compareMoments(a, b) : Number.NaN;
}
