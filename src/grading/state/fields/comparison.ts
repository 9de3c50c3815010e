// Defines when two values are equal under a table's options: `ignore`, `unordered`, `decimal` and `datetime`.
import {
  isJsonObject,
  type Json,
  type JsonObject,
  ownValue,
  type Row,
  type TableSpec,
  type TableSpecs,
  WHOLE_ROW,
} from "../../../world/index.js";
import { parseDecimal } from "./decimal.js";
import { momentFingerprint } from "./moment.js";

/** A table's options or, inside a field, the remainders of the dotted paths that lead into that field. */
type Options = Pick<TableSpec, "ignore" | "unordered" | "decimal" | "datetime">;

/**
 * How one value is compared. `decimal` and `datetime` apply to every value inside it, and `unordered` only to its
 * outermost list.
 */
export interface Comparison {
  readonly decimal: boolean;
  readonly datetime: boolean;
  readonly unordered: boolean;
  /** Options for the keys of a map here, or of each map in a list. */
  readonly parts: Options | undefined;
}

export const STRICT: Comparison = { decimal: false, datetime: false, unordered: false, parts: undefined };

export function specOf(specs: TableSpecs, table: string): TableSpec {
  return ownValue(specs, table) ?? WHOLE_ROW;
}

const isBelow = (path: string, field: string): boolean => path[field.length] === "." && path.startsWith(field);

function reachesInto(paths: readonly string[] | undefined, field: string): boolean {
  if (paths) for (const path of paths) if (isBelow(path, field)) return true;
  return false;
}

function partsOf({ ignore, unordered, decimal, datetime }: Options, field: string): Options | undefined {
  const isReached =
    reachesInto(ignore, field) ||
    reachesInto(unordered, field) ||
    reachesInto(decimal, field) ||
    reachesInto(datetime, field);
  if (!isReached) return undefined;
  const below = (paths: readonly string[] = []): string[] =>
    paths.filter((path) => isBelow(path, field)).map((path) => path.slice(field.length + 1));
  return { ignore: below(ignore), unordered: below(unordered), decimal: below(decimal), datetime: below(datetime) };
}

export function comparisonOf(options: Options, field: string): Comparison {
  return {
    decimal: options.decimal.includes(field),
    datetime: options.datetime?.includes(field) ?? false,
    unordered: options.unordered.includes(field),
    parts: partsOf(options, field),
  };
}

/** Returns the comparison for the items of a list. */
export function comparisonForItems(comparison: Comparison): Comparison {
  return comparison.unordered ? { ...comparison, unordered: false } : comparison;
}

/** Returns the comparison for the value under one key of a map. */
export function comparisonForKey(comparison: Comparison, key: string): Comparison {
  if (!comparison.parts) return comparisonForItems(comparison);
  const { decimal, datetime, unordered, parts } = comparisonOf(comparison.parts, key);
  return { decimal: decimal || comparison.decimal, datetime: datetime || comparison.datetime, unordered, parts };
}

/** The keys of a map that no dotted path ignores. */
export function comparedKeys(map: JsonObject, { parts }: Comparison): string[] {
  return parts ? Object.keys(map).filter((key) => !parts.ignore.includes(key)) : Object.keys(map);
}

export function withoutIgnoredParts(value: Json, comparison: Comparison): Json {
  if (!comparison.parts) return value;
  if (Array.isArray(value)) return value.map((item) => withoutIgnoredParts(item, comparison));
  if (!isJsonObject(value)) return value;
  const kept = (key: string): [string, Json] => [
    key,
    withoutIgnoredParts(fieldOf(value, key), comparisonForKey(comparison, key)),
  ];
  return Object.fromEntries(comparedKeys(value, comparison).map(kept));
}

/** Returns a row's field, or null if it is absent. Inherited names such as `constructor` count as absent. */
export function fieldOf(row: Row, field: string): Json {
  return Object.hasOwn(row, field) ? (row[field] ?? null) : null;
}

/** A key identifies its row even where the table lists it under `ignore`. */
export function isCompared(spec: TableSpec, field: string): boolean {
  return !spec.ignore.includes(field) || spec.key.includes(field);
}

export function isGeneratedKey(spec: TableSpec, field: string): boolean {
  return spec.generated && spec.key[0] === field;
}

/** The row's fields that are compared and not null. */
export function writtenFields(row: Row, spec: TableSpec): string[] {
  return Object.keys(row).filter((field) => fieldOf(row, field) !== null && isCompared(spec, field));
}

const BEYOND_ASCII = /[\u0080-\uffff]/;
/**
 * Normalising takes quadratic time on a run of combining marks, so a run that is longer than any language needs is
 * normalised in pieces.
 */
const MANY_MARKS = /(\p{M}{64})/u;

export function nfc(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text;
  return text
    .split(MANY_MARKS)
    .map((piece) => piece.normalize("NFC"))
    .join("");
}

/**
 * Returns a canonical text for a value. Two values are equal under a comparison exactly when their fingerprints are.
 */
export function fingerprint(value: Json | undefined, comparison: Comparison): string {
  const amount = comparison.decimal ? parseDecimal(value) : undefined;
  if (amount) return `#${amount.sign}.${amount.digits}e${amount.exponent}`;
  if (typeof value === "string") {
    const moment = comparison.datetime ? momentFingerprint(value) : undefined;
    if (moment) return moment;
    const text = nfc(value);
    return `${text.length}"${text}`;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => fingerprint(item, comparisonForItems(comparison)));
    return `[${comparison.unordered ? items.sort() : items}]`;
  }
  if (!isJsonObject(value)) return String(value ?? null);
  const entries = comparedKeys(value, comparison)
    .filter((key) => fieldOf(value, key) !== null)
    .map((key) => `${fingerprint(key, STRICT)}:${fingerprint(value[key], comparisonForKey(comparison, key))}`);
  return `{${entries.sort()}}`;
}

/**
 * The generated table whose keys a field holds, if there is one. A reference may reach it through tables that are
 * themselves keyed by a reference.
 */
export function keySource(specs: TableSpecs, table: string, field: string): string | undefined {
  const seen: string[] = [];
  for (let spec = specOf(specs, table), at = table, name = field; !isGeneratedKey(spec, name); ) {
    if (!Object.hasOwn(spec.references, name)) return undefined;
    at = spec.references[name] as string;
    spec = specOf(specs, at);
    if (spec.generated) return at;
    if (spec.key.length !== 1 || seen.includes(at)) return undefined;
    seen.push(at);
    name = spec.key[0] as string;
  }
  return table;
}

/** Returns an id for a generated key that is unique across tables. The grader's variables named `id` hold these. */
export function keyId(table: string | undefined, key: Json): string {
  return `${table}\0${fingerprint(key, STRICT)}`;
}
