// Reads times of day as they are written in English and Italian.

import { AFTER_CURRENCY, amountKey, BEFORE_CURRENCY, isAt, matchAt, type Reader, twoDigits } from "./mention.js";
import { wordsAt } from "./number-words.js";

const HALF_DAY =
  " ?(?:(a\\.?m\\b|in the morning|del mattino|di mattina|di notte)|(p\\.?m\\b|in the (?:afternoon|evening)|at night|del pomeriggio|di sera))";
const CLOCK = /(\d\d?)(?:([:.h])([0-5]\d)(?:(:[0-5]\d)(?:\.\d{1,9})?(?:z|[+-]\d\d:\d\d(?!:))?|z\b)?)?(?!\d|[.,:]\d)/y;
const SPOKEN_MINUTES =
  / e (?:(mezz[ao])|(un quarto)|(tre quarti)|([0-5]\d)(?<=\b(?:alle|dalle|ore) \d\d? e \d\d))\b|[ -](?:(thirty)|(fifteen)|(forty[ -]five))\b/y;
const HALF_DAY_AT = new RegExp(HALF_DAY, "y");
const HALF_DAY_OF_RANGE = new RegExp(`(?: ?- ?| to | and )\\d\\d?(?:[:.]\\d\\d)?${HALF_DAY}`, "y");
const O_CLOCK = / o'clock/y;
const AFTER_TIME_PREPOSITION = /(?<=\b(?:alle|dalle|(?:entro|dopo|verso|per) le|(?<!\d )ore) )/y;
/** "At 5" may be a time, unless it goes on to count something. */
const MAY_BE_HOUR =
  /(?<=\b(?:at|le) )\d\d?(?:[.,;!?)\n]|$| (?:on|in|and|or|sharp|today|tomorrow|tonight|di|del|e|o|oggi|domani)\b)/y;
/** Matches a plural noun after the number. "Per le 2 notti" counts nights, and is not a time. */
const COUNTED_THING = / (?!alle|dalle|oggi|domani|che|come)[a-z]{2,20}[ie]\b/y;
const NAMED = /(?:(noon|midday|mezzogiorno)|midnight(?! (?:blue|black|green))|mezzanotte)\b/y;

/** A pattern for the words that are a time by themselves. */
export const TIME_WORDS = "noon|midday|mezzogiorno|midnight|mezzanotte";

function timeKey(hour: number, minute: number): string {
  return `t${twoDigits(hour % 24)}:${twoDigits(minute)}`;
}

/**
 * Reads "17:30", "5:30 pm", "17.30", "5pm" or "alle cinque e mezza". Without am or pm, "5:30" may be in either half of
 * the day.
 */
export const readTime: Reader = (text, start) => {
  const clock = matchAt(CLOCK, text, start);
  const words = clock ? undefined : wordsAt(text, start);
  if (!clock && !words) {
    const named = matchAt(NAMED, text, start);
    return named ? [{ start, end: start + named[0].length, keys: [named[1] ? "t12:00" : "t00:00"] }] : undefined;
  }
  const hour = words?.value ?? Number(clock?.[1]);
  if (hour > 24) return undefined;
  let end = words?.end ?? start + (clock?.[0].length ?? 0);
  let minute = Number(clock?.[3] ?? 0);
  const spoken = clock?.[3] ? null : matchAt(SPOKEN_MINUTES, text, end);
  if (spoken) {
    minute = Number(spoken[4] ?? (spoken[1] || spoken[5] ? 30 : spoken[2] || spoken[6] ? 15 : 45));
    end += spoken[0].length;
  }

  const separator = clock?.[2];
  const half = matchAt(HALF_DAY_AT, text, end);
  const followsPreposition = isAt(AFTER_TIME_PREPOSITION, text, start);
  const isCertain =
    half !== null ||
    (separator !== undefined && separator !== ".") ||
    (followsPreposition && (separator !== undefined || !isAt(COUNTED_THING, text, end))) ||
    isAt(O_CLOCK, text, end) ||
    (hour <= 12 && isAt(HALF_DAY_OF_RANGE, text, end));
  if (!isCertain && !followsPreposition && separator === undefined && !isAt(MAY_BE_HOUR, text, start)) return undefined;
  if (separator !== ":" && (isAt(AFTER_CURRENCY, text, start) || isAt(BEFORE_CURRENCY, text, end))) return undefined;
  if (!isCertain && isAt(/[a-z]|[ ']\d{3}\b|[/-]\d{3}| (?:[km]|thousand|million)\b/y, text, end)) return undefined;

  const isPadded = clock?.[1]?.length === 2 && hour < 10;
  const keys = isCertain || isPadded ? [] : [amountKey(String(hour), clock?.[3])];
  if (half && hour <= 12) keys.push(timeKey((hour % 12) + (half[2] ? 12 : 0), minute));
  else keys.push(timeKey(hour, minute));
  if (!half && !isPadded && !clock?.[4] && hour > 0 && hour < 12) keys.push(timeKey(hour + 12, minute));
  return [{ start, end: end + (half?.[0].length ?? 0), keys }];
};
