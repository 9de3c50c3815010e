/**
 * A number that a double can't hold, such as a 64-bit id or a long decimal. It may appear wherever JSON holds a number.
 * It is typed as an object only so that the public `Json` type needs no extra member, and `isJsonObject` is false for
 * it. Every other number is a plain `number`, so two equal numbers always have the same form.
 */
export type ExactNumber = { readonly digits: string };

/**
 * `JSON.stringify` can't write raw digits. So `stringifyJson` has each exact number written as a string that starts
 * with `mark`, and then strips the quotes and the mark. `markedCount` counts the numbers written that way.
 */
let mark = "";
let markedCount = 0;

class Digits {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  /** Arithmetic gets the nearest double. */
  valueOf(): number {
    return Number(this.digits);
  }

  /** A plain `JSON.stringify` writes the digits as a string, which loses the type but keeps every digit. */
  toJSON(): string {
    markedCount++;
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

/**
 * Returns the canonical spelling of a non-zero decimal number: no needless zeros, and an exponent only if it is
 * extreme.
 */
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

/** Returns the digits from the first non-zero one to the last, without the point and the exponent. */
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

function exactNumberOf(text: string): ExactNumber {
  return new Digits(WHOLE_NUMBER.test(text) ? text : canonicalDigits(text)) as unknown as ExactNumber;
}

/** Makes a number that `stringifyJson` writes exactly as `literal`, which must have no capital E. Don't compare it. */
export const spelledAs = (literal: string): ExactNumber => new Digits(literal) as unknown as ExactNumber;

/** The number that decimal text or a bigint stands for. Undefined for text that is no decimal number. */
export function numberFrom(value: string | bigint): number | ExactNumber | undefined {
  const text = String(value);
  if (!NUMBER.test(text)) return undefined;
  return fitsDouble(text) ? Number(text) + 0 : exactNumberOf(text);
}

/** Returns the number that a string spells, if it is an integer past 2^53. YAML files give such integers as strings. */
export function longInteger(value: unknown): number | ExactNumber | undefined {
  if (typeof value !== "string" || value.length < 16 || !WHOLE_NUMBER.test(value)) return undefined;
  return Number.isSafeInteger(Number(value)) ? undefined : numberFrom(value);
}

/** A double holds every number of up to 15 digits with an exponent of up to two. This finds the start of any other. */
const LONG_NUMBER = /(?:^|[:,[\s])-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})/;

/** Moves each exact number in valid JSON text to `found`, and leaves its index there, in quotes, as a placeholder. */
function withPlaceholders(json: string, found: ExactNumber[], maxExact: number | undefined): string {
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
      result += `${json.slice(copied, start)}"${found.push(exactNumberOf(json.slice(start, at))) - 1}"`;
      copied = at;
    }
  }
  return result + json.slice(copied);
}

type Container = Record<string | number, unknown>;

/**
 * Like `JSON.parse`, and throws the same errors, but gives an exact number wherever a double would lose digits.
 *
 * Pass `maxExact` for text that an agent wrote. More exact numbers than that throw a `RangeError`, whose message names
 * the excess. A number beyond a double's range then becomes Infinity or 0, since other parsers fail on its digits.
 */
// biome-ignore lint/suspicious/noExplicitAny: it stands in for JSON.parse
export function parseJson(text: string, maxExact?: number): any {
  const rounded = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return rounded;
  const found: ExactNumber[] = [];
  const withIndexes = withPlaceholders(text, found, maxExact);
  if (found.length === 0) return rounded;
  // Walk both parsed values together. They differ only where the first has a rounded number and the second a
  // placeholder. The walk uses its own stack, so any depth works.
  const root: Container = { value: rounded };
  const pending: Container[] = [root, { value: JSON.parse(withIndexes) }];
  while (pending.length > 0) {
    const placeholders = pending.pop() as Container;
    const container = pending.pop() as Container;
    for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
      const item = container[key];
      const placeholder = placeholders[key];
      if (typeof item === "number" && typeof placeholder === "string") container[key] = found[Number(placeholder)];
      else if (typeof item === "object" && item !== null) pending.push(item as Container, placeholder as Container);
    }
  }
  return root.value;
}

const bigintsAsNumbers = (_: string, item: unknown): unknown =>
  typeof item === "bigint" ? new Digits(String(item)).toJSON() : item;

/** Writes JSON in which each exact number and each bigint is a string: `withMark`, then its digits. */
export function markedJson(value: unknown, withMark: string, indent?: number): string {
  const outer = mark;
  const before = markedCount;
  mark = withMark;
  try {
    return JSON.stringify(value, undefined, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    markedCount = before;
    return JSON.stringify(value, bigintsAsNumbers, indent);
  } finally {
    mark = outer;
  }
}

const MARKED = /"exact:([\d.e+-]+)"/g;

/**
 * Like `JSON.stringify`, but writes exact numbers and bigints as numbers. It is no slower for a value that has none.
 */
export function stringifyJson(value: unknown, indent?: number): string {
  const before = markedCount;
  const text = markedJson(value, "exact:", indent);
  const count = markedCount - before;
  if (count === 0) return text;
  const unmarked = text.replace(MARKED, "$1");
  if (text.length - unmarked.length === count * '"exact:"'.length) return unmarked;
  // Some string in the value looks like a marked number. Write the value again with another mark: only the real numbers
  // change.
  const other = markedJson(value, "Exact:", indent);
  return text.replace(MARKED, (whole, digits: string, at: number) => (other[at + 1] === "E" ? digits : whole));
}
