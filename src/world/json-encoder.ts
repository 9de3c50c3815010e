/**
 * A faster writer of the same JSON as `stringifyJson`, for the two places where that function would take a third of a
 * step's time: tool results, which are mostly shared rows, and replies, which hold those results as text full of quotes
 * to escape.
 *
 * Each `write…` function writes UTF-8 into one scratch buffer at an offset, and returns the offset after it.
 */

import { isExactNumber, stringifyJson } from "./exact-number.js";

const SCRATCH_BYTES = 2 ** 17;
/** For a string up to this long, a loop over its characters is faster than a native call that copies them. */
const MAX_SHORT_LENGTH = 32;

const SPACE = 32;
const QUOTE = 34;
const BACKSLASH = 92;
const COMMA = 44;
const COLON = 58;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const OPEN_MAP = 123;
const CLOSE_MAP = 125;

/**
 * For each byte, the one or two bytes that JSON writes for it, little-endian. It is 0 if the byte needs a `\u` escape.
 */
const ESCAPED = Uint16Array.from({ length: 256 }, (_, byte) => {
  const json = JSON.stringify(String.fromCharCode(byte));
  return json.length === 3 ? byte : json.length === 4 ? BACKSLASH | (json.charCodeAt(2) << 8) : 0;
});

/**
 * The same table for pairs of bytes. It avoids a branch on quotes, which are so frequent that it would often be
 * mispredicted.
 */
const ESCAPED_PAIRS = new Int32Array(2 ** 16);
ESCAPED.forEach((first, low) => {
  ESCAPED.forEach((second, high) => {
    if (first && second) ESCAPED_PAIRS[low | (high << 8)] = first | (second << (first > 255 ? 16 : 8));
  });
});

/** The encoded bytes of each value that `markConstant` was given, or null until it is first written. */
const constants = new WeakMap<object, Buffer | null>();
/** The buffer has four spare bytes, because escaped text is written four bytes at a time and may overrun. */
const scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES + 4);
const unescaped = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
const scratchView = new DataView(scratch.buffer);
const unescapedView = new DataView(unescaped.buffer);

/**
 * The offset that a writer returns when the value doesn't fit or isn't plain data. Later writes pass it on unchanged.
 */
const GAVE_UP = SCRATCH_BYTES;

/** Declares that nothing in the value will ever change, so that it is encoded only once. */
export function markConstant<Value extends object>(value: Value): Value {
  if (!constants.has(value)) constants.set(value, null);
  return value;
}

function writeByte(byte: number, at: number): number {
  if (at >= GAVE_UP) return GAVE_UP;
  scratch[at] = byte;
  return at + 1;
}

function writeEscaped(text: string, start: number): number {
  const size = unescaped.write(text);
  if (size !== text.length && /\p{Surrogate}/u.test(text)) return writeJson(JSON.stringify(text), start);
  // If the size is odd, a space pads the last pair, and the closing quote overwrites it.
  unescaped[size] = SPACE;
  scratch[start] = QUOTE;
  // Copied to locals so that the compiler keeps them in registers during the loop.
  const [from, to, pairs] = [unescapedView, scratchView, ESCAPED_PAIRS];
  let at = start + 1;
  for (let index = 0; index < size; index += 2) {
    const bytes = pairs[from.getUint16(index, true)] as number;
    if (bytes === 0) return writeJson(JSON.stringify(text), start);
    to.setInt32(at, bytes, true);
    at += 4 - (Math.clz32(bytes) >> 3);
  }
  return writeByte(QUOTE, at - (size % 2));
}

function writeString(text: string, start: number): number {
  const { length } = text;
  if (start + length * 3 + 2 >= GAVE_UP) return GAVE_UP;
  if (length > MAX_SHORT_LENGTH) return writeEscaped(text, start);
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code < SPACE || code > 127 || code === QUOTE || code === BACKSLASH) return writeEscaped(text, start);
    scratch[start + 1 + index] = code;
  }
  scratch[start] = QUOTE;
  scratch[start + 1 + length] = QUOTE;
  return start + length + 2;
}

function writeJson(json: string, at: number): number {
  return at + json.length * 3 >= GAVE_UP ? GAVE_UP : at + scratch.write(json, at);
}

function writeAscii(text: string, start: number): number {
  let at = start;
  for (let index = 0; index < text.length; index++) at = writeByte(text.charCodeAt(index), at);
  return at;
}

function writeList(list: readonly unknown[], start: number): number {
  let at = writeByte(OPEN_LIST, start);
  for (let index = 0; index < list.length && at < GAVE_UP; index++)
    at = write(list[index] ?? null, index ? writeByte(COMMA, at) : at);
  return writeByte(CLOSE_LIST, at);
}

function writeMap(map: Readonly<Record<string, unknown>>, start: number): number {
  if (Object.getPrototypeOf(map) !== Object.prototype) return GAVE_UP;
  let at = writeByte(OPEN_MAP, start);
  for (const key in map) {
    const value = map[key];
    if (value === undefined) continue;
    at = writeByte(COLON, writeString(key, at > start + 1 ? writeByte(COMMA, at) : at));
    if (at >= GAVE_UP) break;
    at = write(value, at);
  }
  return writeByte(CLOSE_MAP, at);
}

function write(value: unknown, at: number): number {
  if (typeof value === "string") return writeString(value, at);
  if (typeof value === "number") return writeAscii(Number.isFinite(value) ? `${value}` : "null", at);
  if (typeof value === "boolean" || value === null) return writeAscii(`${value}`, at);
  if (typeof value !== "object") return GAVE_UP;
  if (isExactNumber(value)) return writeJson(value.digits, at);
  let bytes = constants.get(value);
  if (bytes === undefined)
    return Array.isArray(value) ? writeList(value, at) : writeMap(value as Record<string, unknown>, at);
  if (bytes === null) {
    bytes = Buffer.from(stringifyJson(value));
    constants.set(value, bytes);
  }
  if (at + bytes.length >= GAVE_UP) return GAVE_UP;
  scratch.set(bytes, at);
  return at + bytes.length;
}

/** Returns the value as JSON text, or undefined where `JSON.stringify` would. */
export function jsonText(value: unknown): string | undefined {
  const end = write(value, 0);
  return end < GAVE_UP ? scratch.toString("utf8", 0, end) : stringifyJson(value);
}

/**
 * Returns the value as JSON in UTF-8, or undefined if it is long or not plain data. The buffer is valid only until the
 * next value is written.
 */
export function shortJsonBytes(value: object): Buffer | undefined {
  const end = write(value, 0);
  return end < GAVE_UP ? scratch.subarray(0, end) : undefined;
}
