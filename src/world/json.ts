import { type ExactNumber, isExactNumber } from "./exact-number.js";

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isExactNumber(value);
}

/** Returns the value if it is an object, or else an empty one. Use it to read JSON in which any part may be missing. */
export const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

export const listOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);

/** Reads an own property, so that an inherited name such as `constructor` gives undefined. */
export function ownValue<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** JSON with object keys sorted by UTF-16 code unit, so equal values give equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isJsonObject(value)) return isExactNumber(value) ? value.digits : (JSON.stringify(value) ?? "null");
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)
    .join(",")}}`;
}

/** Whether arrays and objects nest more than `limit` deep. Recurses no further than the limit, whatever the input. */
export function deeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== "object" || value === null || isExactNumber(value)) return false;
  if (limit === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (typeof item === "object" && deeperThan(item, limit - 1)) return true;
  }
  return false;
}

/** Whether `test` is true of any leaf, meaning anything but a list or an object. It works at any depth. */
export function holdsLeaf(value: unknown, test: (leaf: unknown) => boolean): boolean {
  const pending: object[] = [[value]];
  for (let container = pending.pop(); container; container = pending.pop()) {
    for (const item of Array.isArray(container) ? container : Object.values(container)) {
      if (typeof item === "object" && item !== null && !isExactNumber(item)) pending.push(item);
      else if (test(item)) return true;
    }
  }
  return false;
}

export const holdsExact = (value: unknown): boolean => holdsLeaf(value, isExactNumber);

/**
 * Replaces each exact number, or each that `only` accepts, with the nearest double. Only the parts that change are
 * copied.
 */
export function withDoubles<Value>(value: Value, only?: (number: ExactNumber) => boolean): Value {
  if (typeof value !== "object" || value === null) return value;
  if (isExactNumber(value)) return !only || only(value) ? (Number(value) as Value) : value;
  const change = (item: unknown): unknown => withDoubles(item, only);
  const items = Array.isArray(value) ? value : Object.values(value);
  const changed = items.map(change);
  if (changed.every((item, at) => Object.is(item, items[at]))) return value;
  if (Array.isArray(value)) return changed as Value;
  return Object.fromEntries(Object.keys(value).map((key, at) => [key, changed[at]])) as Value;
}

const [QUOTE, BACKSLASH, COLON, OPEN_LIST, OPEN_MAP, CLOSE_MAP] = [34, 92, 58, 91, 123, 125];

/** The most objects, lists and keys that one piece of untrusted JSON may hold in total. */
export const MAX_JSON_PARTS = 50_000;

/** How many exact numbers untrusted JSON may hold. Each takes as long to read or write as several other parts. */
export const maxExactNumbers = (maxParts = MAX_JSON_PARTS): number => Math.ceil(maxParts / 5);

/**
 * Describes the limit that JSON text exceeds, if any, without parsing it. Parsing time depends on the number of parts
 * rather than of bytes, and a very wide object also slows every later walk over it.
 */
export function excessParts(bytes: Uint8Array, maxParts = MAX_JSON_PARTS): string | undefined {
  const maxKeys = Math.ceil(maxParts / 50);
  // A key with its value takes at least four bytes.
  if (bytes.length <= 4 * maxKeys) return undefined;
  const keysAbove: number[] = [];
  let [parts, keys] = [0, 0];
  for (let at = 0; at < bytes.length && parts <= maxParts && keys <= maxKeys; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_MAP) keys = keysAbove.pop() ?? 0;
    else if (byte === COLON || byte === OPEN_LIST || byte === OPEN_MAP) {
      parts++;
      if (byte === COLON) keys++;
      if (byte !== OPEN_MAP) continue;
      keysAbove.push(keys);
      keys = 0;
    }
  }
  if (keys > maxKeys) return `an object of more than ${maxKeys} keys`;
  return parts > maxParts ? `more than ${maxParts} objects, lists and keys` : undefined;
}
