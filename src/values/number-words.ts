// Reads numbers that are written as English or Italian words.

import { CURRENCY_WORDS, isAt, matchAt, type Reader } from "./mention.js";

const ENGLISH_SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen`.split(/\s+/);
const ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ITALIAN_SMALL = `zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici
  quindici sedici diciassette diciotto diciannove`.split(/\s+/);
const ITALIAN_TENS = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta".split(" ");
const ORDINALS = `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);

/** Every spelling of 0 to 99, without its spaces and hyphens. */
const CARDINALS = new Map<string, number>([
  ["un", 1],
  ["una", 1],
]);
for (const words of [ENGLISH_SMALL, ITALIAN_SMALL])
  for (const [value, word] of words.entries()) CARDINALS.set(word, value);
for (let value = 20; value < 100; value++) {
  const unit = value % 10;
  const english = ENGLISH_TENS[(value - unit) / 10 - 2] ?? "";
  const italian = ITALIAN_TENS[(value - unit) / 10 - 2] ?? "";
  const stem = unit === 1 || unit === 8 ? italian.slice(0, -1) : italian;
  CARDINALS.set(unit === 0 ? english : english + ENGLISH_SMALL[unit], value);
  CARDINALS.set(unit === 0 ? italian : stem + ITALIAN_SMALL[unit], value);
  if (unit === 1) CARDINALS.set(`${stem}un`, value);
}

const DAYS = new Map<string, number>([
  ...[...CARDINALS].filter(([word, value]) => value >= 1 && value <= 31 && word !== "un" && word !== "una"),
  ...ORDINALS.map((word, index): [string, number] => [word, index + 1]),
  ...ORDINALS.slice(0, 9).map((word, index): [string, number] => [`twenty${word}`, index + 21]),
  ["thirtieth", 30],
  ["thirtyfirst", 31],
  ["primo", 1],
]);

function alternativesPattern(words: Iterable<string>): string {
  return [...words]
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/^(\w+ty)(?=.)/, "$1[ -]?"))
    .join("|");
}

/** A pattern for the words that name a day of the month. */
export const DAY_WORDS = alternativesPattern(DAYS.keys());

export function dayOfWord(word: string): number | undefined {
  return DAYS.get(word.replace(/[ -]/, ""));
}

const ENGLISH_WORD = new RegExp(`^(?:${[...ENGLISH_SMALL, ...ORDINALS, "twent", "thirt"].join("|")})`);

export function isEnglishWord(day: string): boolean {
  return ENGLISH_WORD.test(day);
}

/** Returns a pattern for a word that must appear when this whole number is spelled out, as a cardinal or as a day. */
export function wordsFor(value: number): string {
  if (value >= 1000) return "thousand|mil(?:le|a)";
  if (value >= 100) return "hundred|cent(?:o|ott)";
  const words = [...CARDINALS, ...DAYS].filter(([, number]) => number === value).map(([word]) => word);
  return `\\b(?:${alternativesPattern(new Set(words))})\\b`;
}

const ENGLISH_TO_99 = `(?:(?:${ENGLISH_TENS.join("|")})(?:[ -]?(?:${ENGLISH_SMALL.slice(1, 10).join("|")}))?|${alternativesPattern(ENGLISH_SMALL)})\\b`;
const ENGLISH_TO_999 = `(?:(?:${ENGLISH_TO_99}[ -])?hundred\\b(?:(?: and)?[ -]${ENGLISH_TO_99})?|${ENGLISH_TO_99})`;
const ENGLISH = `(?:(?:${ENGLISH_TO_999} )?thousand\\b(?:(?: and|,)? ${ENGLISH_TO_999})?|${ENGLISH_TO_999})`;
const ITALIAN = `(?:${alternativesPattern([...ITALIAN_SMALL, "una?", "cento?", "mille", "mila"])}|${ITALIAN_TENS.map((word) => `${word}?`).join("|")}){1,8}\\b`;
const NUMBER = new RegExp(`(${ENGLISH})|${ITALIAN}`, "y");

/** A pattern for the first word of anything that this file reads. */
export const FIRST_WORDS = `${alternativesPattern([...ENGLISH_SMALL, ...ENGLISH_TENS, ...ORDINALS])}|(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)[a-z]{3,7}|thirtieth|primo|hundred|thousand|${ITALIAN}`;

function englishValue(phrase: string): number {
  let thousands = 0;
  let rest = 0;
  for (const word of phrase.split(/[ ,-]+/)) {
    if (word === "thousand") [thousands, rest] = [(rest || 1) * 1000, 0];
    else if (word === "hundred") rest = (rest || 1) * 100;
    else rest += CARDINALS.get(word) ?? 0;
  }
  return thousands + rest;
}

/** Returns the value of an Italian number word, or NaN if its parts don't make a number. */
function italianValue(word: string): number {
  const small = word === "" ? 0 : CARDINALS.get(word);
  if (small !== undefined) return small;
  const thousands = /^(.*?)mil(?:le|a)(.*)$/.exec(word);
  const [, times, rest = ""] = thousands ?? /^(.*?)cent(?:o(?!tt)|(?=ott))(.*)$/.exec(word) ?? [];
  if (times === undefined || word === "mila") return Number.NaN;
  return (times === "" ? 1 : italianValue(times)) * (thousands ? 1000 : 100) + italianValue(rest);
}

const UNIT = new RegExp(
  ` (?:${CURRENCY_WORDS}|sol[oa]|giorn[oi]|nott[ei]|settiman[ae]|mes[ei]|ann[oi]|ore|minuti|pezz[oi]|unita|articol[oi]|person[ae]|post[oi]|bigliett[oi]|rat[ae]|punti|volte)\\b`,
  "y",
);
const PRONOUN_ONE =
  /(?<=\b(?:the|this|that|which|no|any|each|every|either|another|other|new|old|same|right|wrong|by|(?:an?|the|your) [a-z]+) )one|(?<=\b(?:have|find|need|want|get|pick|choose|add|\d+) )one(?![ -][a-z])|(?<=^|\n|[.!] )one [a-z -]{1,20}:|one(?:'s|-(?:time|off|way)| (?:moment|sec|second|minute|more|last|other|another|of|thing|by|quick|final|important|small|note|caveat)\b)/y;
const ITALIAN_NEARBY =
  /(?<=\b(?:il|le|gli|di|che|sono|ho|hai|ha|ci|ne|con|dei|tuoi|suoi|totale|quantita)\b[^\n]{0,40})|due [a-z]+(?:i|ioni|ze|che|ere|tte|lle)\b(?<!where|there|here)/y;
const COUNTED_SIX =
  /(?<=\b(?:sono|di|per|da|in|con|a|i|le|ho|hai|ha|altr[ie]|tutt[ie] e|totale|quantita):? )|(?<!\b(?:ci|lo|tu|chi|dove) )sei(?:[.,;\n]|$)/y;
const THANKS_OR_PERCENT = /(?<=\b(?:grazie) )mille|mille grazie|(?<=(?:\d|\b(?:il|del|al) [a-z]+) per )cento/y;

/** Whether a word that has another meaning too is a number here. */
function isMeantAsNumber(word: string, text: string, start: number): boolean {
  const hasUnit = isAt(UNIT, text, start + word.length);
  switch (word) {
    case "one":
      return hasUnit || !isAt(PRONOUN_ONE, text, start);
    case "un":
    case "una":
      return hasUnit;
    case "uno":
      return hasUnit || !isAt(/ [a-z]/y, text, start + 3);
    case "due":
      return hasUnit || isAt(ITALIAN_NEARBY, text, start);
    case "sei":
      return hasUnit || isAt(COUNTED_SIX, text, start);
    default:
      return hasUnit || !isAt(THANKS_OR_PERCENT, text, start);
  }
}

/** The number that the words at `start` spell, whatever else they may mean. */
export function wordsAt(text: string, start: number): { value: number; end: number } | undefined {
  const match = matchAt(NUMBER, text, start);
  if (!match) return undefined;
  const value = CARDINALS.get(match[0]) ?? (match[1] ? englishValue(match[0]) : italianValue(match[0]));
  return Number.isNaN(value) ? undefined : { value, end: start + match[0].length };
}

const ORDINAL_NEXT = new RegExp(`-(?:${ORDINALS.slice(0, 9).join("|")})\\b`, "y");

export const readNumberWords: Reader = (text, start) => {
  const words = wordsAt(text, start);
  if (!words || isAt(ORDINAL_NEXT, text, words.end)) return undefined;
  if (!isMeantAsNumber(text.slice(start, words.end), text, start)) return undefined;
  return [{ start, end: words.end, keys: [`n${words.value}`] }];
};
