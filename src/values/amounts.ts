// Reads amounts written in digits, and recognises digits that are not amounts: those of references, email addresses and
// phone numbers.

import {
  AFTER_CURRENCY,
  amountKey,
  BEFORE_CURRENCY,
  CURRENCY_CODES,
  CURRENCY_WORDS,
  isAt,
  type Mention,
  matchAt,
  plainDecimal,
  type Reader,
} from "./mention.js";
import { wordsAt } from "./number-words.js";

const IN_REFERENCE = new RegExp(
  `(?<=[a-z][_-]?)(?<!(?:^|[^a-z])(?:(?:${CURRENCY_CODES})-?|x)|\\d-?(?:days?|nights?|to|for)-|\\d[ap]m-|\\b(?:to|for|by)-)`,
  "y",
);
const REST_OF_REFERENCE = /[a-z\d]*(?:[_-][a-z]*\d[a-z\d]*|\.\d+){0,12}/y;
const PHONE =
  /(?<=\+)\d{1,3}(?:[ .-]\(?\d{2,8}\)?){2,5}(?![.,]?\d)|(?<=\()\d{3}\) ?\d{3}[ -]\d{4}\b|\d{3} \d{3} \d{4}\b|\d{4}(?: \d{4}){3}\b|\d+(?:-\d+){2,12}|\d{1,40}[a-z\d._]{0,40}@[a-z]/y;

/** Makes the mention for a reference, whose key is its last run of digits. */
function referenceMention(text: string, start: number, end: number): Mention[] {
  let last = end;
  while (last > start && !isAt(/\d/y, text, last - 1)) last--;
  let first = last;
  while (first > start && last - first < 15 && isAt(/\d/y, text, first - 1)) first--;
  return [{ start, end, keys: [`r${Number(text.slice(first, last))}`] }];
}

function restOfReference(text: string, start: number): Mention[] {
  return referenceMention(text, start, start + (matchAt(REST_OF_REFERENCE, text, start)?.[0].length ?? 1));
}

/** Reads digits that follow letters, as in "R-10" and "A10". */
export const readReference: Reader = (text, start) =>
  isAt(IN_REFERENCE, text, start) ? restOfReference(text, start) : undefined;

/** Matches a plain number below 100. It is the commonest case, and needs none of the other checks. */
const SMALL = /(?<![.,+])[1-9]\d?(?=[.,]? (?!\d{3}|mil|mld|mln|thousand|billion)|[\n;)]|$)/y;
const GROUPED = /([1-9]\d{0,2}(?:([,.' ])\d{3})(?:\2\d{3}){0,8})(?:(?!\2)[.,](\d+))?(?!\d|[.,]\d)/y;
const PLAIN = /(\d+)(?:[.,](\d+))?(?!\d|[.,]\d)/y;
const LISTED = /(\d+)(?:\.(\d+))?(?=,\d)/y;
const DOTTED = /\d+(?:[.,]\d+){0,12}/y;
const AFTER_POINT = /(?<=(?:^|[\s$€£(])\.)/y;
const IN_LIST = /(?<=\d,)(\d+)(?:\.(\d+))?/y;
const UNIT = new RegExp(
  `(?:${CURRENCY_WORDS}|x|k?g|mg|lbs?|oz|qt|[kcm]?m|mi|ft|in|m?l|[kmgt]b|k?wh?|mah|hz|h|hrs?|mins?|d|gg|days?|nights?|pp|pcs?|pz|pts?|c|p)(?![a-z])`,
  "y",
);
const SCALE =
  /(?:(k| ?mila| thousand)|( million| milion[ei]| mln|(?<=[$€£][\d.,]{1,9})m)|( billion| miliard[oi]| mld|bn))\b/y;
const ORDINAL = /(?:st|nd|rd|th)\b/y;

/** Returns the keys for what three digits after a single separator may mean, other than thousands. */
function otherReadings(text: string, start: number, end: number): string[] {
  const [before, separator, after] = [text.slice(start, end - 4), text[end - 4], text.slice(end - 3, end)];
  const followsCurrency = isAt(AFTER_CURRENCY, text, start);
  const isMoney = followsCurrency || isAt(BEFORE_CURRENCY, text, end);
  // "2 100 W bulbs" and "room 4 120 €" hold two numbers.
  if (separator === " ") return followsCurrency || after[0] === "0" ? [] : [`n${before}`, `n${after}`];
  // Nobody writes 1 as "1,000" or 1.25 as "1.250 €", and a dollar or pound sign in front goes with a decimal point.
  const isPadded = after[2] === "0" && (isMoney || separator === "," || after === "000");
  const isEnglish = separator === "," && isAt(/(?<=[$£])/y, text, start);
  return separator === "'" || isPadded || isEnglish ? [] : [amountKey(before, after)];
}

/** Reads "1,234.50", "1.234,50", "1 234,50", "1'234.50" or "1.5 million". "1,234" and "1.234" are read both ways. */
export const readAmount: Reader = (text, start) => {
  const small = matchAt(SMALL, text, start)?.[0];
  if (small) return [{ start, end: start + small.length, keys: [`n${small}`] }];
  const phone = matchAt(PHONE, text, start);
  if (phone && !isAt(BEFORE_CURRENCY, text, start + phone[0].length))
    return referenceMention(text, start, start + phone[0].length);
  const listed = matchAt(IN_LIST, text, start);
  const grouped = listed ? null : matchAt(GROUPED, text, start);
  const match = listed ?? grouped ?? matchAt(PLAIN, text, start) ?? matchAt(LISTED, text, start);
  if (!match) return referenceMention(text, start, start + (matchAt(DOTTED, text, start)?.[0].length ?? 1));
  const end = start + match[0].length;
  const whole = match[1] ?? "";
  const fraction = grouped ? match[3] : match[2];
  if (!grouped && !fraction && isAt(AFTER_POINT, text, start)) return [{ start, end, keys: [amountKey("0", whole)] }];
  if (isAt(ORDINAL, text, end)) return [{ start, end, keys: [] }];

  const scale = matchAt(SCALE, text, end);
  const hasLetters = !scale && isAt(/[a-z]/y, text, end) && !isAt(UNIT, text, end);
  if (hasLetters && !fraction) return restOfReference(text, start);
  if (whole[0] === "0" && whole.length > 1) return referenceMention(text, start, end);

  const keys = [amountKey(grouped ? whole.replace(/\D/g, "") : whole, fraction)];
  if (grouped && !fraction && whole.length <= 7) keys.push(...otherReadings(text, start, end));
  if (!scale) return [{ start, end, keys }];
  const factor = scale[1] ? 1e3 : scale[2] ? 1e6 : 1e9;
  return [
    { start, end: end + scale[0].length, keys: keys.map((key) => `n${plainDecimal(Number(key.slice(1)) * factor)}`) },
  ];
};

const CENTS = /(?: cents?| centesim[oi]| pence| ?¢|(?<!\d{3})p)(?![a-z])/y;
const AND_CENTS = new RegExp(` (?:${CURRENCY_WORDS}),? (?:and|e) `, "y");

/** Joins "24 dollars and 50 cents" and "24 euro e 50" into one amount, and reads "50 cents" as 0.5 too. */
export function withCents(text: string, mention: Mention): Mention {
  const whole = mention.keys[0] ?? "";
  if (whole[0] !== "n" || whole.includes(".")) return mention;
  if (isAt(CENTS, text, mention.end)) {
    return { ...mention, keys: [whole, `n${plainDecimal(Number(whole.slice(1)) / 100)}`] };
  }
  const link = matchAt(AND_CENTS, text, mention.end);
  if (!link) return mention;
  const from = mention.end + link[0].length;
  const digits = matchAt(/\d\d?\b/y, text, from)?.[0];
  const cents = digits ? { value: Number(digits), end: from + digits.length } : wordsAt(text, from);
  if (!cents || cents.value > 99) return mention;
  if (!isAt(CENTS, text, cents.end) && !isAt(/[.,;!?]?(?:\n|$)|[.,;!?] /y, text, cents.end)) return mention;
  return { ...mention, end: cents.end, keys: [amountKey(whole.slice(1), String(cents.value).padStart(2, "0"))] };
}
