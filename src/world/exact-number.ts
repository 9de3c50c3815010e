/**
 * A number that a double can't hold, such as a 64-bit id or a long decimal. It may stand wherever JSON holds a number.
 * It is typed as an object only so that `Json` stays the type that programs were written against: `isJsonObject` is
 * false for it. Every other number is a plain `number`, so two equal numbers always have the same form.
 */
export type ExactNumber = { readonly digits: string };

/** While `stringifyJson` runs: what exact numbers are marked with, and how many have been. */
let mark = "";
let marked = 0;

class Digits {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  /** Arithmetic gets the nearest double. */
  valueOf(): number {
    return Number(this.digits);
  }

  /** A plain `JSON.stringify` writes the digits as text, which loses the type and no digit. */
  toJSON(): string {
    marked++;
    return mark + this.digits;
  }
}

export const isExactNumber = (value: unknown): value is ExactNumber => value instanceof Digits;

export const isNumber = (value: unknown): value is number | ExactNumber =>
  typeof value === "number" || value instanceof Digits;

export const isWhole = ({ digits }: ExactNumber): boolean => !/\.|e-/.test(digits);

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** Up to this many zeros are written out. Beyond it, a number keeps its exponent. */
const MAX_ZEROS = 100;

/** The one spelling of a decimal number that is not zero: no idle zeros, and an exponent only where it is extreme. */
function canonicalDigits(text: string): string {
  const [, sign, whole = "", fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  const padded = (whole + fraction).replace(/^0+/, "");
  let length = padded.length;
  while (padded[length - 1] === "0") length--;
  const digits = padded.slice(0, length);
  const minus = sign === "-" ? "-" : "";
  // An exponent of more than 15 digits is kept as it was written.
  if (!Number.isSafeInteger(Number(exponent) * 2)) {
    return `${minus}${whole.replace(/^0+/, "") || "0"}${fraction && "."}${fraction}e${exponent}`;
  }
  const shift = Number(exponent) - fraction.length + padded.length - length;
  if (shift > MAX_ZEROS || -shift - length > MAX_ZEROS) return `${minus}${digits}e${shift}`;
  if (shift >= 0) return minus + digits + "0".repeat(shift);
  const full = digits.padStart(1 - shift, "0");
  return `${minus}${full.slice(0, shift)}.${full.slice(shift)}`;
}

const [QUOTE, BACKSLASH, PLUS, MINUS, POINT, ZERO, NINE, SMALL_E, LARGE_E] = [34, 92, 43, 45, 46, 48, 57, 101, 69];

/** From the first digit that is not zero to the last, without the point and the exponent. */
function significantDigits(text: string): string {
  let [first, last, point] = [-1, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === SMALL_E || code === LARGE_E) break;
    if (code === POINT) point = at;
    if (code <= ZERO) continue;
    if (first < 0) first = at;
    last = at;
  }
  if (first < point && point < last) return text.slice(first, point) + text.slice(point + 1, last + 1);
  return first < 0 ? "" : text.slice(first, last + 1);
}

/** Whether the double nearest to a decimal number is written as that same number. */
function fitsDouble(text: string): boolean {
  const digits = significantDigits(text);
  if (digits.length === 0 || digits.length > 17) return digits.length === 0;
  const size = Math.abs(Number(text));
  if (size === 0 || size === Number.POSITIVE_INFINITY) return false;
  return (digits.length <= 15 && size > 1e-307) || significantDigits(String(size)) === digits;
}

const WHOLE_NUMBER = /^-?[1-9]\d{0,99}$/;

function exact(text: string): ExactNumber {
  return new Digits(WHOLE_NUMBER.test(text) ? text : canonicalDigits(text)) as unknown as ExactNumber;
}

/** A number that `stringifyJson` writes as this literal, which has no capital E. It is of no use in a comparison. */
export const spelledAs = (literal: string): ExactNumber => new Digits(literal) as unknown as ExactNumber;

/** The number that decimal text or a bigint stands for. Undefined for text that is no decimal number. */
export function numberFrom(value: string | bigint): number | ExactNumber | undefined {
  const text = String(value);
  if (!NUMBER.test(text)) return undefined;
  return fitsDouble(text) ? Number(text) + 0 : exact(text);
}

/** The number that text spells, if it is an integer past 2^53. YAML files give such integers as text. */
export function longInteger(value: unknown): number | ExactNumber | undefined {
  if (typeof value !== "string" || value.length < 16 || !WHOLE_NUMBER.test(value)) return undefined;
  return Number.isSafeInteger(Number(value)) ? undefined : numberFrom(value);
}

/** A double holds every number of up to 15 digits with an exponent of up to two. This finds the start of any other. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})/;

/** Valid JSON text with each exact number replaced by its place in `found`, in quotes. */
function withPlaces(json: string, found: ExactNumber[], maxExact: number | undefined): string {
  let [result, copied, left] = ["", 0, maxExact ?? 0];
  for (let at = 0; at < json.length; at++) {
    let code = json.charCodeAt(at);
    if (code === QUOTE) {
      for (code = json.charCodeAt(++at); code !== QUOTE; code = json.charCodeAt(++at)) if (code === BACKSLASH) at++;
    } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      const start = at;
      let exponentAt = Number.POSITIVE_INFINITY;
      for (; ; code = json.charCodeAt(++at)) {
        if (code === SMALL_E || code === LARGE_E) exponentAt = at;
        else if (!(code >= ZERO && code <= NINE) && code !== POINT && code !== MINUS && code !== PLUS) break;
      }
      if ((at - start <= 15 && at - exponentAt <= 3) || fitsDouble(json.slice(start, at))) continue;
      if (maxExact !== undefined) {
        if (--left < 0) throw new RangeError(`more than ${maxExact} numbers that a double can't hold`);
        const size = Math.abs(Number(json.slice(start, at)));
        if (size === 0 || size === Number.POSITIVE_INFINITY) continue;
      }
      result += `${json.slice(copied, start)}"${found.push(exact(json.slice(start, at))) - 1}"`;
      copied = at;
    }
  }
  return result + json.slice(copied);
}

type Holder = Record<string | number, unknown>;

/**
 * `JSON.parse`, with an exact number wherever a double would lose digits. It throws what that throws.
 *
 * `maxExact` is for what an agent wrote. More such numbers than that throw a `RangeError`, which says what there is too
 * much of. And one that is out of a double's range becomes Infinity or 0, since other parsers fail on its digits.
 */
// biome-ignore lint/suspicious/noExplicitAny: it stands in for JSON.parse
export function parseJson(text: string, maxExact?: number): any {
  const rounded = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return rounded;
  const found: ExactNumber[] = [];
  const placed = withPlaces(text, found, maxExact);
  if (found.length === 0) return rounded;
  // The two values differ only where the first has a number and the second its place. Any depth is walked.
  const root: Holder = { value: rounded };
  const pending: Holder[] = [root, { value: JSON.parse(placed) }];
  while (pending.length > 0) {
    const places = pending.pop() as Holder;
    const holder = pending.pop() as Holder;
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const item = holder[key];
      const place = places[key];
      if (typeof item === "number" && typeof place === "string") holder[key] = found[Number(place)];
      else if (typeof item === "object" && item !== null) pending.push(item as Holder, place as Holder);
    }
  }
  return root.value;
}

const bigintsAsNumbers = (_: string, item: unknown): unknown =>
  typeof item === "bigint" ? new Digits(String(item)).toJSON() : item;

/** JSON in which each exact number, and each bigint, is text: the mark and its digits. */
export function markedJson(value: unknown, withMark: string, indent?: number): string {
  const outer = mark;
  const before = marked;
  mark = withMark;
  try {
    return JSON.stringify(value, undefined, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    marked = before;
    return JSON.stringify(value, bigintsAsNumbers, indent);
  } finally {
    mark = outer;
  }
}

const MARKED = /"exact:([\d.e+-]+)"/g;

/** `JSON.stringify`, with exact numbers and bigints written as numbers. A value that has none costs no more than it does there. */
export function stringifyJson(value: unknown, indent?: number): string {
  const before = marked;
  const text = markedJson(value, "exact:", indent);
  const count = marked - before;
  if (count === 0) return text;
  const unmarked = text.replace(MARKED, "$1");
  if (text.length - unmarked.length === count * '"exact:"'.length) return unmarked;
  // Some text looks like a marked number. Only the numbers change with the mark.
  const other = markedJson(value, "Exact:", indent);
  return text.replace(MARKED, (whole, digits: string, at: number) => (other[at + 1] === "E" ? digits : whole));
}
