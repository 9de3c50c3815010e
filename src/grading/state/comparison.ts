import { isJsonObject, type Json, own } from "../../world/json.js";
import { type Row, type TableSpec, type TableSpecs, WHOLE_ROW } from "../../world/table-spec.js";
import { parseDecimal } from "./decimal.js";

/** How one field is compared. `decimal` reaches every value inside it; `unordered` only its outermost list. */
export interface Comparison {
  readonly decimal: boolean;
  readonly unordered: boolean;
}

export const STRICT: Comparison = { decimal: false, unordered: false };

export function specOf(specs: TableSpecs, table: string): TableSpec {
  return own(specs, table) ?? WHOLE_ROW;
}

export function comparisonOf(spec: TableSpec, field: string): Comparison {
  return { decimal: spec.decimal.includes(field), unordered: spec.unordered.includes(field) };
}

export function inside(comparison: Comparison): Comparison {
  return comparison.unordered ? { decimal: comparison.decimal, unordered: false } : comparison;
}

/** Null when absent, also for a field named like a member of Object.prototype. */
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

export function writtenFields(row: Row, spec: TableSpec): string[] {
  return Object.keys(row).filter((field) => fieldOf(row, field) !== null && isCompared(spec, field));
}

const BEYOND_ASCII = /[\u0080-\uffff]/;
/** Normalising sorts a run of marks in quadratic time, so a run longer than any language writes goes in pieces. */
const MANY_MARKS = /(\p{M}{64})/u;

export function nfc(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text;
  return text
    .split(MANY_MARKS)
    .map((piece) => piece.normalize("NFC"))
    .join("");
}

/** Two values are equal under a comparison exactly when their fingerprints are. */
export function fingerprint(value: Json | undefined, comparison: Comparison): string {
  const amount = comparison.decimal ? parseDecimal(value) : undefined;
  if (amount) return `#${amount.sign}.${amount.digits}e${amount.exponent}`;
  if (typeof value === "string") {
    const text = nfc(value);
    return `${text.length}"${text}`;
  }
  if (Array.isArray(value)) {
    const items = value.map((item) => fingerprint(item, inside(comparison)));
    return `[${comparison.unordered ? items.sort() : items}]`;
  }
  if (!isJsonObject(value)) return String(value ?? null);
  const entries = Object.keys(value)
    .filter((key) => fieldOf(value, key) !== null)
    .map((key) => `${fingerprint(key, STRICT)}:${fingerprint(value[key], inside(comparison))}`);
  return `{${entries.sort()}}`;
}

/**
 * The generated table whose keys a field holds, if there is one. A reference may reach it through tables that are
 * themselves keyed by a reference.
 */
export function keySource(specs: TableSpecs, table: string, field: string): string | undefined {
  const seen = new Set<string>();
  for (let spec = specOf(specs, table), at = table, name = field; !isGeneratedKey(spec, name); ) {
    if (!Object.hasOwn(spec.references, name)) return undefined;
    at = spec.references[name] as string;
    spec = specOf(specs, at);
    if (spec.generated) return at;
    if (spec.key.length !== 1 || seen.has(at)) return undefined;
    seen.add(at);
    name = spec.key[0] as string;
  }
  return table;
}

/** Names one generated key among those of all tables. */
export function keyId(table: string | undefined, key: Json): string {
  return `${table}\0${fingerprint(key, STRICT)}`;
}
