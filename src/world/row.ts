import { isExactNumber, isNumber } from "./exact-number.js";
import { canonicalJson, type Json } from "./json.js";
import type { Row, TableSpec } from "./table-spec.js";

/** A row's key in a form that a `Map` compares by value. */
export type MapKey = string | number;

/** The value of a single key field, or the values of a composite key in order. */
export type Key = string | number | readonly (string | number)[];

export function mapKeyOf(key: Json): MapKey {
  return typeof key === "string" || typeof key === "number" ? key : canonicalJson(key);
}

export function keyOf(row: Row, { key }: TableSpec): Json {
  return key.length === 1 ? (row[key[0] as string] ?? null) : key.map((field) => row[field] ?? null);
}

/** Returns the first key field that is missing from the row, or is neither text nor a number. */
export function invalidKeyField(row: Row, { key }: TableSpec): string | undefined {
  return key.find((field) => typeof row[field] !== "string" && !isNumber(row[field]));
}

/** Whether two rows from `frozenRow` have equal contents. */
export function sameRow(one: Row, other: Row): boolean {
  const fields = Object.keys(one);
  const isSame = (field: string): boolean =>
    one[field] === other[field] ||
    (typeof one[field] === "object" &&
      Object.hasOwn(other, field) &&
      canonicalJson(one[field]) === canonicalJson(other[field]));
  return fields.length === Object.keys(other).length && fields.every(isSame);
}

function frozenValue(value: unknown): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value + 0;
  if (isExactNumber(value)) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozenValue));
  if (Object.prototype.toString.call(value) === "[object Object]") return frozenRow(value as object);
  throw new TypeError(`A row holds only JSON values, and ${String(value)} is not one.`);
}

/** V8 optimises this call away inside a `for…in` loop, which it doesn't do for `Object.hasOwn`. */
const isOwn = Object.prototype.hasOwnProperty;

/** Returns a deep, frozen copy without undefined fields, so that a row can be changed only through the world. */
export function frozenRow(fields: object): Row {
  const row: Record<string, Json> = {};
  for (const field in fields) {
    const value = (fields as Record<string, unknown>)[field];
    if (value !== undefined && field !== "__proto__" && isOwn.call(fields, field)) row[field] = frozenValue(value);
  }
  return Object.freeze(row);
}
