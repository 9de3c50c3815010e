/**
 * JSON as `stringifyJson` writes it, for the two places where that function took a third of a step: tool results,
 * which are mostly shared rows, and replies, which hold those results as text full of quotes to escape.
 */

import { isExactNumber, stringifyJson } from "./exact-number.js";

const SCRATCH_BYTES = 2 ** 17;
/** Up to here a loop over a string's characters beats a call that copies them. */
const SHORT = 32;

const SPACE = 32;
const QUOTE = 34;
const BACKSLASH = 92;
const COMMA = 44;
const COLON = 58;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const OPEN_MAP = 123;
const CLOSE_MAP = 125;

/** By byte: the one or two bytes that stand for it in JSON text, the first lowest. 0 for one that takes `\u` and digits. */
const ESCAPED = Uint16Array.from({ length: 256 }, (_, byte) => {
  const json = JSON.stringify(String.fromCharCode(byte));
  return json.length === 3 ? byte : json.length === 4 ? BACKSLASH | (json.charCodeAt(2) << 8) : 0;
});

/** The same for each two bytes. A result has a quote every few bytes, so a branch for them would often be mispredicted. */
const ESCAPED_PAIRS = new Int32Array(2 ** 16);
ESCAPED.forEach((first, low) => {
  ESCAPED.forEach((second, high) => {
    if (first && second) ESCAPED_PAIRS[low | (high << 8)] = first | (second << (first > 255 ? 16 : 8));
  });
});

/** Null until a constant is first written. */
const constants = new WeakMap<object, Buffer | null>();
/** Escaped text is written four bytes at a time, which may reach past its end. */
const scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES + 4);
const unescaped = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
const scratchView = new DataView(scratch.buffer);
const unescapedView = new DataView(unescaped.buffer);

/** Where a writer would have ended, when the value doesn't fit or isn't plain data. Every later write keeps it. */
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
  // A space fills the last pair of an odd size, and the closing quote replaces it.
  unescaped[size] = SPACE;
  scratch[start] = QUOTE;
  // Locals, which the compiler keeps in registers through the loop.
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
  if (length > SHORT) return writeEscaped(text, start);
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

/** Undefined where `JSON.stringify` gives that. */
export function jsonText(value: unknown): string | undefined {
  const end = write(value, 0);
  return end < GAVE_UP ? scratch.toString("utf8", 0, end) : stringifyJson(value);
}

/** In UTF-8, and valid only until the next value is written. Undefined for one that is long, or not plain data. */
export function shortJsonBytes(value: object): Buffer | undefined {
  const end = write(value, 0);
  return end < GAVE_UP ? scratch.subarray(0, end) : undefined;
}
