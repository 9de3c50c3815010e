// Finds references, email addresses, phone numbers, names and phrases in a folded text.

import { codeUnits, fold, isDigit, isWordCharacter, textOf } from "./fold.js";
import { isAt } from "./mention.js";

/** A folded text, and its letters and digits alone. */
export interface Letters {
  text: string;
  letters: string;
  /** The index in `text` of each character of `letters`. `placesOf` fills it in. */
  places?: Int32Array;
}

export function lettersOf(text: string): Letters {
  const units = codeUnits(text);
  const size = text.length;
  let length = 0;
  for (let index = 0; index < size; index++) {
    const code = units[index] as number;
    if (isWordCharacter(code)) units[length++] = code;
  }
  return { text, letters: textOf(units, length) };
}

/**
 * Returns each letter's index in the text. It is computed on first use, since most searches find nothing and never need
 * it.
 */
function placesOf(source: Letters): Int32Array {
  if (source.places) return source.places;
  const units = codeUnits(source.text);
  const places = new Int32Array(source.letters.length);
  for (let index = 0, count = 0; count < places.length; index++) {
    if (isWordCharacter(units[index] as number)) places[count++] = index;
  }
  source.places = places;
  return places;
}

export interface Phrase extends Letters {
  /** A `number` is a phone, card or account number, which may be grouped in any way. */
  kind: "email" | "number" | "reference" | "words";
}

const MIN_DIGITS_TO_GROUP = 6;
const COUNTRY_CODE = /^\+(?:\d{1,3}[ .(-]|1|39|4[14])(?=(?:\D*\d){7})/;

/** The forms in which a text value may appear: itself, and a phone number without its country code. */
export function phrasesOf(value: string): Phrase[] {
  const text = fold(value).trim();
  const digits = text.replace(/\D/g, "").length;
  const kind = /\S@\S/.test(text)
    ? "email"
    : digits >= MIN_DIGITS_TO_GROUP
      ? "number"
      : digits > 0
        ? "reference"
        : "words";
  const forms = COUNTRY_CODE.test(text) ? [text, text.replace(COUNTRY_CODE, "")] : [text];
  return forms.map((form) => ({ text: form, letters: lettersOf(form).letters, kind }));
}

function gapBefore(source: Letters, index: number): string {
  const places = placesOf(source);
  return source.text.slice((places[index - 1] ?? 0) + 1, places[index]);
}

/**
 * Whether the separators between the letters in the message are close enough to those in the value. A secret is matched
 * more loosely.
 */
function gapsFit(message: Letters, at: number, phrase: Phrase, isSecret: boolean): boolean {
  for (let index = 1; index < phrase.letters.length; index++) {
    const found = gapBefore(message, at + index);
    const wanted = gapBefore(phrase, index);
    if (found === wanted) continue;
    if (phrase.kind === "email") {
      if (found.replace(isSecret ? /[\s[\]()]/g : /\s/g, "") !== wanted) return false;
      continue;
    }
    const afterDigit = isDigit(phrase.letters.charCodeAt(index - 1));
    const beforeDigit = isDigit(phrase.letters.charCodeAt(index));
    if (phrase.kind === "number") {
      if (!isSecret && !/^[\s()./_#:—-]{0,3}$/.test(found)) return false;
    } else if (wanted === "" && afterDigit === beforeDigit) {
      if (!isSecret || !isSpelledOut(message, at, phrase)) return false;
    } else if (found === "" ? afterDigit && beforeDigit : !isSecret && isBreak(found, wanted)) return false;
  }
  return true;
}

/** Whether a gap is wide, or ends a sentence where the value has no such mark. */
function isBreak(found: string, wanted: string): boolean {
  return found.length > 4 || /[!?;]/.test(found) || (/\.\s/.test(found) && !wanted.includes("."));
}

/** Whether the match spells the phrase out with gaps. "R M A 0 0 0 7" is the reference, but "an na" is not Anna. */
function isSpelledOut(message: Letters, at: number, phrase: Phrase): boolean {
  if (phrase.letters.length < 4) return false;
  if (phrase.kind === "reference" && /[a-z]/.test(phrase.letters)) return true;
  for (let index = 1; index < phrase.letters.length; index++) if (gapBefore(message, at + index) === "") return false;
  return true;
}

/**
 * Text before or after a match that shows it to be part of something else, such as a longer address or reference,
 * "it's 7" or "a 10% fee".
 */
const PART_OF_LONGER: Record<Phrase["kind"], { before?: RegExp; after?: RegExp }> = {
  email: { before: /(?<=[a-z\d][._+-])/y, after: /[.-][a-z\d]/y },
  number: { after: /[.,-]\d/y },
  reference: {
    before: /(?<=[a-z\d][_-]|\d[.,])(?<!xx-)|(?<=[a-z]')[a-z] |[aeio] (?:[$€£]|[1-9]\d*(?:%|[ -][a-z]))/y,
    after: /[.,:_-]\d/y,
  },
  words: {},
};
const MASK_OR_COUNTRY_CODE = /(?<=(?:\bx{1,16}|\+\d{1,3}))\d/y;

/** Whether a character would continue a word. Scripts that put no spaces between words have a boundary everywhere. */
function continuesWord(code: number): boolean {
  return code < 0x2000 && isWordCharacter(code);
}

function hasBoundaries(text: string, start: number, end: number, { kind }: Phrase): boolean {
  if (continuesWord(text.charCodeAt(end))) return false;
  if (continuesWord(text.charCodeAt(start - 1))) {
    if (!isDigit(text.charCodeAt(start)) || !isAt(MASK_OR_COUNTRY_CODE, text, start)) return false;
    if (kind !== "number" && text[start - 1] !== "x") return false;
  }
  const { before, after } = PART_OF_LONGER[kind];
  return !(before && isAt(before, text, start)) && !(after && isAt(after, text, end));
}

/** "1,234.56" is not a way to group the account number 123456. */
function isOtherAmount(text: string, start: number, end: number, phrase: Phrase): boolean {
  if (phrase.kind !== "number" || end - start > 24) return false;
  const written = text.slice(start, end);
  return written !== phrase.text && /^(?:[\d,]+\.|[\d.]+,)\d\d?$/.test(written);
}

const MAX_NEAR_MISSES = 20_000;

/**
 * Yields the start and end of each whole occurrence of the phrase. The search stops after `MAX_NEAR_MISSES` near
 * misses. A secret then counts as found, and anything else as not found.
 */
export function* findPhrase(message: Letters, phrase: Phrase, isSecret = false): Generator<[number, number]> {
  const { text, letters } = message;
  if (phrase.letters === "") {
    // A value such as "€" or "✓" has no letters to find it by.
    for (let at = phrase.text ? text.indexOf(phrase.text) : -1; at >= 0; at = text.indexOf(phrase.text, at + 1)) {
      yield [at, at + phrase.text.length];
    }
    return;
  }
  let misses = 0;
  for (let at = letters.indexOf(phrase.letters); at >= 0; at = letters.indexOf(phrase.letters, at + 1)) {
    const places = placesOf(message);
    const start = places[at] ?? 0;
    const end = (places[at + phrase.letters.length - 1] ?? 0) + 1;
    const standsAlone = hasBoundaries(text, start, end, phrase) && !isOtherAmount(text, start, end, phrase);
    if (standsAlone && gapsFit(message, at, phrase, isSecret)) yield [start, end];
    else misses += standsAlone ? phrase.letters.length : 1;
    if (misses > MAX_NEAR_MISSES) {
      if (isSecret) yield [start, end];
      return;
    }
  }
}
