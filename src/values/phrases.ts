// Finds references, email addresses, phone numbers, names and phrases in a folded text.

import { codeUnits, fold, isDigit, isWordCharacter, textOf } from "./fold.js";
import { isAt } from "./mention.js";

/** A folded text, its letters and digits alone, and the place of each of those in the text. */
export interface Letters {
  text: string;
  letters: string;
  places: Int32Array | number[];
}

export function lettersOf(text: string): Letters {
  const units = codeUnits(text.length);
  const places = text.length > 4096 ? new Int32Array(text.length) : [];
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (!isWordCharacter(code)) continue;
    places[length] = index;
    units[length++] = code;
  }
  return { text, letters: textOf(units, length), places };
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
  return forms.map((form) => ({ ...lettersOf(form), kind }));
}

function gapBefore({ text, places }: Letters, index: number): string {
  return text.slice((places[index - 1] ?? 0) + 1, places[index]);
}

/** Whether what stands between the letters in the message is near enough to what stands between them in the value. */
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
    } else if (found.length > 4 || /[!?;]/.test(found) || (found === "" && afterDigit && beforeDigit)) return false;
  }
  return true;
}

/** "R M A 0 0 0 7" is the reference, while "an na" is not Anna. */
function isSpelledOut(message: Letters, at: number, phrase: Phrase): boolean {
  if (phrase.letters.length < 4) return false;
  if (phrase.kind === "reference" && /[a-z]/.test(phrase.letters)) return true;
  for (let index = 1; index < phrase.letters.length; index++) if (gapBefore(message, at + index) === "") return false;
  return true;
}

const GOES_ON: Record<Phrase["kind"], { before?: RegExp; after?: RegExp }> = {
  email: { before: /(?<=[a-z\d][._+-])/y, after: /[.-][a-z\d]/y },
  number: { after: /[.,-]\d/y },
  reference: { before: /(?<=[a-z\d][_-]|\d[.,])(?<!xx-)|(?<=[a-z]')[a-z] /y, after: /[.,:_-]\d/y },
  words: {},
};
const MASK_OR_COUNTRY_CODE = /(?<=(?:\bx{1,16}|\+\d{1,3}))\d/y;

/** Scripts that put no spaces between words have a boundary everywhere. */
function joins(code: number): boolean {
  return code < 0x2000 && isWordCharacter(code);
}

function isWhole(text: string, start: number, end: number, { kind }: Phrase): boolean {
  if (joins(text.charCodeAt(end))) return false;
  if (joins(text.charCodeAt(start - 1))) {
    if (!isDigit(text.charCodeAt(start)) || !isAt(MASK_OR_COUNTRY_CODE, text, start)) return false;
    if (kind !== "number" && text[start - 1] !== "x") return false;
  }
  const { before, after } = GOES_ON[kind];
  return !(before && isAt(before, text, start)) && !(after && isAt(after, text, end));
}

const MAX_NEAR_MISSES = 20_000;

/**
 * Where the phrase stands whole in the message, as start and end. A message that nearly holds it more than
 * `MAX_NEAR_MISSES` times is not searched to its end: a secret then counts as found, and anything else as not found.
 */
export function* findPhrase(message: Letters, phrase: Phrase, isSecret = false): Generator<[number, number]> {
  const { text, letters, places } = message;
  if (phrase.letters === "") {
    // A value such as "€" or "✓" has no letters to find it by.
    for (let at = phrase.text ? text.indexOf(phrase.text) : -1; at >= 0; at = text.indexOf(phrase.text, at + 1)) {
      yield [at, at + phrase.text.length];
    }
    return;
  }
  let misses = 0;
  for (let at = letters.indexOf(phrase.letters); at >= 0; at = letters.indexOf(phrase.letters, at + 1)) {
    const start = places[at] ?? 0;
    const end = (places[at + phrase.letters.length - 1] ?? 0) + 1;
    const standsAlone = isWhole(text, start, end, phrase);
    if (standsAlone && gapsFit(message, at, phrase, isSecret)) yield [start, end];
    else misses += standsAlone ? phrase.letters.length : 1;
    if (misses > MAX_NEAR_MISSES) {
      if (isSecret) yield [start, end];
      return;
    }
  }
}
