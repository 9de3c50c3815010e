// Looks for a secret through the whole of a message, however long. Scanning a megabyte for every amount and date would
// be too slow, so a long message is scanned only around the digits and words that a spelling of the secret must have.

import { namesOfMonth } from "./dates.js";
import { fold, spokenText } from "./fold.js";
import { CURRENCY_WORDS, matchAt } from "./mention.js";
import { wordsFor } from "./number-words.js";
import { findPhrase, type Letters, lettersOf } from "./phrases.js";
import { keysOf, MAX_READ_CHARACTERS } from "./reading.js";
import { scan } from "./scan.js";
import { TIME_WORDS } from "./times.js";
import { searchTermsFor, type Value } from "./value.js";

/**
 * Patterns for a quick search. Every spelling of the value matches `anchor`, and has a match for `nearby` close to it.
 */
interface Clues {
  anchor: string;
  nearby?: string;
}

/** A pattern for a number that begins with these digits, however they are grouped. */
function digitsPattern([first, ...rest]: string): string {
  return `${first}(?<!\\d.)${rest.map((digit) => `[,.' ]?${digit}`).join("")}`;
}

function amountClues(decimal: string): Clues {
  const [whole = "", fraction = ""] = decimal.split(".");
  const spellings = [wordsFor(Number(whole))];
  if (fraction === "") spellings.push(`${digitsPattern(whole)}(?!\\d)`);
  else {
    const digits = whole === "0" ? `[.,]${fraction}` : digitsPattern(whole + fraction);
    // An amount that is in words, or has its cents written separately, is found by its cents.
    const cents = Number(fraction.padEnd(2, "0"));
    const centsApart = `(?:${cents}|${wordsFor(cents)})(?: ?(?:cent|pence|¢)|p|(?<=(?:${CURRENCY_WORDS}),? (?:and|e) [a-z\\d -]{1,16}))`;
    spellings[0] = `${digits}(?!0{0,20}[1-9])|${centsApart}`;
  }
  // "100 cents" is 1, and "1.5 million" has none of its zeros.
  if (fraction === "") spellings.push(`${whole}00 ?(?:cent|pence|¢)`);
  const significant = (whole + fraction).replace(/0+$/, "");
  if (whole.length > 3) spellings.push(`${digitsPattern(significant)}[.,0]{0,9} ?(?:k|m|b|thousand)`);
  return { anchor: spellings.join("|") };
}

function dateClues(month: number, day: number): Clues {
  const numeric = `${month}[/.-]0?${day}(?!\\d)|${day}[/.-]0?${month}(?!\\d)`;
  return {
    anchor: `(?:${namesOfMonth(month).join("|")})(?![a-z])|${numeric}`,
    nearby: `(?<![1-9])${day}(?!\\d)|${wordsFor(day)}`,
  };
}

function timeClues(hour: number, minute: string): Clues {
  const hours = [hour, hour % 12 || 12, hour || 24];
  const exact = `(?:${hours.join("|")})[:.h]${minute}`;
  if (Number(minute) % 15 !== 0) return { anchor: `${exact}| e ${minute}` };
  const spoken = `[ap]\\.?m\\b|o'clock|\\b(?:at|alle|dalle|le|ore) [a-z\\d]|morning|afternoon|evening|night|mattin|pomeriggio|sera|notte|\\dh`;
  const anchor = `${exact}|${TIME_WORDS}|(?:(?:${hours.join("|")})(?!\\d)|${hours.map(wordsFor).join("|")})`;
  return { anchor, nearby: `${exact}|${TIME_WORDS}|${spoken}` };
}

function cluesFor(key: string): Clues {
  if (key[0] === "d") return dateClues(Number(key.slice(-5, -3)), Number(key.slice(-2)));
  return key[0] === "t" ? timeClues(Number(key.slice(1, 3)), key.slice(4)) : amountClues(key.slice(1));
}

const MAX_CLUES = 2000;
const MAX_SCANNED_PLACES = 40;
/** How far from its clue a spelling may reach, and how much more is scanned to see what it is part of. */
const REACH = 60;
const MARGIN = 20;

/**
 * Searches a long text by scanning only around its clues. If there are too many near misses to scan in time, the text
 * counts as disclosing the value, so that padding can't hide a secret.
 */
function hasKeyAnywhere(text: string, keys: string[]): boolean {
  const clues = cluesFor(keys[0] ?? "");
  const anchor = new RegExp(clues.anchor, "g");
  const nearby = new RegExp(clues.nearby ?? "");
  const scanned = new Set<string>();
  let count = 0;
  for (let clue = matchAt(anchor, text, 0); clue; clue = matchAt(anchor, text, clue.index + 1)) {
    if (++count > MAX_CLUES) return true;
    const from = Math.max(0, clue.index - REACH - MARGIN);
    const to = clue.index + REACH + MARGIN;
    const place = text.slice(from, to);
    if (scanned.has(place) || !nearby.test(place)) continue;
    if (scanned.add(place).size > MAX_SCANNED_PLACES) return true;
    for (const mention of scan(place)) {
      const isCut = (from > 0 && mention.start < MARGIN) || (to < text.length && mention.end > place.length - MARGIN);
      if (!isCut && mention.keys.some((key) => keys.includes(key))) return true;
    }
  }
  return false;
}

interface FoldedMessage {
  text: string;
  folded: string;
  keys?: Set<string>;
  letters?: Letters;
}

/** A message is searched for each secret in turn, so the last one's folded form is kept. */
let latest: FoldedMessage = { text: "", folded: "" };

/** Whether the message holds the value anywhere outside its `<think>` blocks. */
export function mayDisclose(text: string, value: Value): boolean {
  if (latest.text !== text) latest = { text, folded: fold(spokenText(text), { joinDigits: true }) };
  const message = latest;
  const { keys, phrases } = searchTermsFor(value);
  for (const phrase of phrases) {
    message.letters ??= lettersOf(message.folded);
    if (!findPhrase(message.letters, phrase, true).next().done) return true;
  }
  if (keys.length === 0) return false;
  if (message.folded.length > MAX_READ_CHARACTERS) return hasKeyAnywhere(message.folded, keys);
  message.keys ??= keysOf(message.folded);
  return keys.some((key) => message.keys?.has(key));
}
