// Reads dates as they are written in English and Italian.

import { AFTER_CURRENCY, CURRENCY_NEXT, isAt, type Mention, matchAt, type Reader, twoDigits } from "./mention.js";
import { DAY_WORDS, dayOfWord, isEnglishWord } from "./number-words.js";

export const ENGLISH_MONTHS =
  "January February March April May June July August September October November December".split(" ");
const ITALIAN_MONTHS =
  "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre".split(" ");

function monthNames(names: string[]): [string, number][] {
  return names.flatMap((name, index): [string, number][] => [
    [name.toLowerCase(), index + 1],
    [name.toLowerCase().slice(0, 3), index + 1],
  ]);
}

const ENGLISH = new Map([...monthNames(ENGLISH_MONTHS), ["sept", 9]]);
const MONTHS = new Map([...ENGLISH, ...monthNames(ITALIAN_MONTHS), ["sett", 9]]);

/** A pattern for the months that may stand before their day. */
export const LEADING_MONTHS = [...ENGLISH.keys()].join("|");

/** Every name of one month. */
export function namesOfMonth(month: number): string[] {
  return [...MONTHS].filter(([, number]) => number === month).map(([name]) => name);
}

const NOT_A_MONTH =
  "may (?:be|have|not|take|apply|also|still|need|require|vary|qualify|arrive|change|work|help|show|get)\\b|set (?:of|di|da|to|up|for|is|at)\\b";
const MONTH = `(?!${NOT_A_MONTH})(${[...MONTHS.keys()].join("|")})(?![a-z])`;
const NUMBER_ENDS = `(?!\\d|[.:]\\d|,\\d{1,3}\\b|${CURRENCY_NEXT}| ?[ap]\\.?m\\b)`;
const DAY = `(?:(\\d\\d?)(st|nd|rd|th|°|o\\b)?|(${DAY_WORDS})\\b)`;
const WEEKDAYS = `monday tuesday wednesday thursday friday saturday sunday
  lunedi martedi mercoledi giovedi venerdi sabato domenica`.split(/\s+/);
// The "Mar" of "Feb 1 – Mar 2" is a month. It is Tuesday only when its day has a month of its own.
const WEEKDAY = `(?:(?!mar\\.? (?!\\d\\d? (?:${[...MONTHS.keys()].join("|")})\\b))(?:${WEEKDAYS.flatMap((name) => [name, name.slice(0, 3)]).join("|")})\\.?,? )?`;

const DAY_AT = new RegExp(DAY, "y");
const MONTH_AFTER_DAY = new RegExp(`(?:(?: day)? of | di |\\. |[ /-])?${MONTH}`, "y");
const MONTH_BEFORE_DAY = new RegExp(`(${LEADING_MONTHS})(?:\\.? (?:the )?|[./-]?)(?=${DAY})`, "y");
const DAY_ENDS = new RegExp(`${NUMBER_ENDS}(?![a-z]|/\\d\\d?/)`, "y");
const LINK = new RegExp(
  `(?:( ?[-—/] ?| (?:to|through|thru|until|till|al|fino al) | (?:fino )?all')|(,? (?:and|or|&|e|ed|o) )|, )(?:the |il |l')?${WEEKDAY}`,
  "y",
);
const YEAR = new RegExp(
  `(?:(?<=\\b[a-z]{3}|sept)\\.)?(?:(?:,? |,|[/-]|(?<=[a-z])| of | del(?:l'anno)? | \\()((?:19|20)\\d\\d)|(?:,? '|[/-]|(?<=\\b[a-z]{3}) (?=\\d\\d(?:[.,;)\\n]|$)))(\\d\\d)(?! ?(?:${[...MONTHS.keys()].join("|")})\\b))${NUMBER_ENDS}(?![a-z]|-\\d\\d-)`,
  "y",
);
const MONTH_AND_YEAR = new RegExp(`(?:${LEADING_MONTHS})\\.?,? (?:19|20)\\d\\d${NUMBER_ENDS}`, "y");
const AFTER_TUESDAY = new RegExp(`/\\d| ?- ?(?:lun|mar|mer|gio|ven|sab|dom) \\d\\d? ${MONTH}`, "y");
const MAX_LISTED_DAYS = 6;

/** Returns a date's keys, or none if no month has such a day. A two-digit year gives one key for each century. */
function dateKeys(year: string | undefined, month: number, day: number): string[] {
  if (month < 1 || month > 12 || day < 1 || day > 31) return [];
  const rest = `${twoDigits(month)}-${twoDigits(day)}`;
  if (year === undefined) return [`d${rest}`];
  return year.length === 2 ? [`d20${year}-${rest}`, `d19${year}-${rest}`] : [`d${year}-${rest}`];
}

interface Day {
  start: number;
  end: number;
  day: number;
  isOrdinal: boolean;
  word?: string | undefined;
  link?: "range" | "and" | "comma";
}

function dayAt(text: string, start: number): Day | undefined {
  const match = matchAt(DAY_AT, text, start);
  const day = match?.[3] ? dayOfWord(match[3]) : Number(match?.[1]);
  if (!match || !day || day > 31) return undefined;
  return { start, end: start + match[0].length, day, isOrdinal: match[2] !== undefined, word: match[3] };
}

/** Reads a list or range of increasing days, such as "4–6" or "4, 5 and 6", that starts with the given day. */
function listedDays(text: string, first: Day): Day[] {
  const days = [first];
  for (let last = first; days.length < MAX_LISTED_DAYS; ) {
    const link = matchAt(LINK, text, last.end);
    const next = link && dayAt(text, last.end + link[0].length);
    if (!next || next.day <= last.day) break;
    next.link = link[1] ? "range" : link[2] ? "and" : "comma";
    days.push(next);
    last = next;
  }
  return days;
}

function withMonth(text: string, days: Day[], name: string | undefined, start: number, end: number): Mention[] {
  const year = matchAt(YEAR, text, end);
  const month = MONTHS.get(name ?? "") ?? 0;
  return days.map((day, index) => ({
    start: index === 0 ? start : day.start,
    end: index === days.length - 1 ? end + (year?.[0].length ?? 0) : day.end,
    keys: dateKeys(year?.[1] ?? year?.[2], month, day.day),
  }));
}

/** A day in words must be in the same language as its month. "due June 4" is not the second of June. */
function isSameLanguage({ word }: Day, month = ""): boolean {
  return word === undefined || (isEnglishWord(word) ? ENGLISH.has(month) : !ENGLISH.has(month));
}

// In "It costs 24. March 4 is free" and "room 12 March 4th", the month belongs to the day after it.
const ANY_DAY = /\.? \d\d?(?:st|nd|rd|th|\b(?![.:,]\d))/y;
const CERTAIN_DAY = /\.? \d\d?(?:st|nd|rd|th|, \d{4})| [1-9](?:[.,;]?(?:\n|$)|[.,;] )/y;

/** Reads "4 March", "the 4th of March 2026", "primo marzo" or "dal 4 al 6 marzo". */
export const readDayFirst: Reader = (text, start) => {
  const first = dayAt(text, start);
  if (!first) return undefined;
  const days = listedDays(text, first);
  const last = days.at(-1) ?? first;
  const month = matchAt(MONTH_AFTER_DAY, text, last.end);
  if (!month || last.link === "comma" || isAt(AFTER_CURRENCY, text, start)) return undefined;
  if (!days.every((day) => isSameLanguage(day, month[1]))) return undefined;
  const end = last.end + month[0].length;
  const ownDay = month[0].startsWith(".") ? ANY_DAY : CERTAIN_DAY;
  if (ENGLISH.has(month[1] ?? "") && isAt(ownDay, text, end)) return undefined;
  return withMonth(text, days, month[1], start, end);
};

/** Reads "March 4", "Mar. 4th, 2026" or "March 4–6". */
export const readMonthFirst: Reader = (text, start) => {
  const whole = matchAt(MONTH_AND_YEAR, text, start);
  if (whole) return [{ start, end: start + whole[0].length, keys: [] }];
  const month = matchAt(MONTH_BEFORE_DAY, text, start);
  const first = month && dayAt(text, start + month[0].length);
  if (!first || !isSameLanguage(first, month[1]) || !isAt(DAY_ENDS, text, first.end)) return undefined;
  // "Mar" is also Tuesday in Italian, and "you may first" names no day.
  if (month[1] === "mar" && (isAt(MONTH_AFTER_DAY, text, first.end) || isAt(AFTER_TUESDAY, text, first.end)))
    return undefined;
  if (month[1] === "may" && month[4] && isAt(/(?<=\b(?:you|we|i|it|they) )/y, text, start)) return undefined;
  const days = listedDays(text, first);
  const broken = days.findIndex(
    (day) =>
      day !== first &&
      (!isSameLanguage(day, month[1]) || !isAt(DAY_ENDS, text, day.end) || isAt(MONTH_AFTER_DAY, text, day.end)),
  );
  if (broken > 0) days.length = broken;
  while (days.at(-1)?.link === "comma") days.pop();
  const last = days.at(-1) ?? first;
  const mentions = withMonth(text, days, month[1], start, last.end);
  // "March 4 and 6 helmets" may be a day and a count.
  const isLoose = last.link === "and" || (last.link === "range" && text[last.start - 1] === " ");
  if (isLoose && !last.isOrdinal && isAt(/ [a-z]/y, text, last.end)) mentions.at(-1)?.keys.push(`n${last.day}`);
  return mentions;
};

const YEAR_FIRST = new RegExp(
  `(\\d{4})([/. -])(?:(\\d\\d?)(?<! \\d\\d?)|${MONTH})\\2(\\d\\d?)(?!\\d)(?:t(?=\\d))?`,
  "y",
);
const YEAR_LAST = /(\d\d?)°?([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d|\2\d(?<!-\d))/y;
const NO_YEAR = new RegExp(`(\\d\\d?)([/.])(\\d\\d?)(?!/\\d)${NUMBER_ENDS}(?![a-z])`, "y");
const AFTER_DATE_PREPOSITION = /(?<=\b(?:il|dal|al|del|on) |l')/y;

/** Reads "2026-03-04", "03/04/2026" or "3/4". Day and month are read in both orders when both make a date. */
export const readNumericDate: Reader = (text, start) => {
  const iso = matchAt(YEAR_FIRST, text, start);
  if (iso) {
    const keys = dateKeys(iso[1], MONTHS.get(iso[4] ?? "") ?? Number(iso[3]), Number(iso[5]));
    return keys.length > 0 ? [{ start, end: start + iso[0].length, keys }] : undefined;
  }
  const match = matchAt(YEAR_LAST, text, start) ?? matchAt(NO_YEAR, text, start);
  if (!match || isAt(AFTER_CURRENCY, text, start)) return undefined;
  const [all, first = "", separator, second = "", year] = match;
  const keys = dateKeys(year, Number(second), Number(first));
  if (separator !== "." || year) keys.push(...dateKeys(year, Number(first), Number(second)));
  if (keys.length === 0) return undefined;
  if (year === undefined) {
    const followsPreposition = isAt(AFTER_DATE_PREPOSITION, text, start);
    if (separator === "." && (!followsPreposition || second.length < 2)) return undefined;
    if (separator === ".") keys.push(`n${Number(all)}`);
    // "3/4" may also be three out of four.
    else if (!followsPreposition && first[0] !== "0" && second[0] !== "0") keys.push(`n${first}`, `n${second}`);
  }
  return [{ start, end: start + all.length, keys }];
};
