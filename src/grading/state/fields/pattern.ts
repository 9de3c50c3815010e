// Parses an expected value, with its matchers and labels, into a pattern, and matches actual values against it.
import { isJsonObject, isNumber, type Json, type JsonObject, longInteger } from "../../../world/index.js";
import { matchAll } from "../bipartite-matching.js";
import {
  type Comparison,
  comparedKeys,
  comparisonForItems,
  comparisonForKey,
  fieldOf,
  fingerprint,
  keyId,
  nfc,
} from "./comparison.js";
import { compareDecimals, parseDecimal } from "./decimal.js";
import { compareMoments, parseMoment, withDefaultParts } from "./moment.js";

/** An expected value, parsed. */
export type Pattern =
  | { readonly kind: "literal"; readonly value: Json; readonly fingerprint: string }
  | { readonly kind: "label"; readonly name: string; readonly table: string | undefined }
  | { readonly kind: "any" }
  | { readonly kind: "range"; readonly min: Json; readonly max: Json }
  | { readonly kind: "one_of" | "contains" | "list"; readonly items: readonly Pattern[] }
  | { readonly kind: "map"; readonly keys: readonly string[]; readonly items: readonly Pattern[] };

/**
 * Whether a label may stand for the generated key with this `keyId`. Each search passes its own, to reflect the labels
 * that it has bound so far.
 */
export type LabelTest = (label: string, id: string) => boolean;

/**
 * Set only for key and reference fields, where `$name` is a label. `table` is the generated table whose keys the field
 * holds, if there is one.
 */
export type LabelScope = { readonly table: string | undefined } | undefined;

export const MATCHERS: readonly string[] = ["one_of", "min", "max", "contains", "any", "equals"];

export function isLabel(value: unknown): value is string {
  return typeof value === "string" && value.length > 1 && value.startsWith("$");
}

/** Returns the name of the matcher that a map is, or undefined if its keys are not those of exactly one matcher. */
export function matcherOf(value: JsonObject): string | undefined {
  const keys = Object.keys(value);
  if (keys.length > 0 && keys.every((key) => key === "min" || key === "max")) return "range";
  return keys.length === 1 && MATCHERS.includes(keys[0] as string) ? keys[0] : undefined;
}

/**
 * Parses an expected value. A malformed matcher becomes a literal, so that it accepts nothing by accident, and
 * `expectationProblems` reports it.
 */
export function parsePattern(value: Json, comparison: Comparison, scope: LabelScope): Pattern {
  const literal = (of: Json): Pattern => ({ kind: "literal", value: of, fingerprint: fingerprint(of, comparison) });
  const parts = (values: readonly Json[], itemComparison = comparisonForItems(comparison)): Pattern[] =>
    values.map((item) => parsePattern(item, itemComparison, scope));
  if (scope && isLabel(value)) return { kind: "label", name: value, table: scope.table };
  if (Array.isArray(value)) return { kind: "list", items: parts(value) };
  // YAML gives a long integer as text, so the author may have meant either.
  const number = longInteger(value);
  if (number !== undefined) return { kind: "one_of", items: [literal(value), literal(number)] };
  if (!isJsonObject(value)) return literal(value);
  switch (matcherOf(value)) {
    case "equals":
      return literal(value.equals ?? null);
    case "any":
      return value.any === true ? { kind: "any" } : literal(value);
    case "one_of":
      return Array.isArray(value.one_of) ? { kind: "one_of", items: parts(value.one_of, comparison) } : literal(value);
    case "contains": {
      const needles = Array.isArray(value.contains) ? value.contains : [value.contains ?? null];
      return { kind: "contains", items: parts(needles) };
    }
    case "range": {
      const { min = null, max = null } = value;
      return min === null && max === null ? literal(value) : { kind: "range", min, max };
    }
    default: {
      const keys = comparedKeys(value, comparison);
      const items = keys.map((key) => parsePattern(fieldOf(value, key), comparisonForKey(comparison, nfc(key)), scope));
      return { kind: "map", keys: keys.map(nfc), items };
    }
  }
}

export function matches(pattern: Pattern, value: Json, comparison: Comparison, canStandFor: LabelTest): boolean {
  switch (pattern.kind) {
    case "literal":
      return pattern.value === value || pattern.fingerprint === fingerprint(value, comparison);
    case "label":
      return canStandFor(pattern.name, keyId(pattern.table, value));
    case "any":
      return true;
    case "range":
      return (
        (pattern.min === null || compareToBound(value, pattern.min, comparison) >= 0) &&
        (pattern.max === null || compareToBound(value, pattern.max, comparison) <= 0)
      );
    case "one_of":
      return pattern.items.some((item) => matches(item, value, comparison, canStandFor));
    case "contains":
      if (typeof value === "string") return pattern.items.every((item) => occursIn(nfc(value), item));
      return (
        Array.isArray(value) && matchesDistinctValues(pattern.items, value, comparisonForItems(comparison), canStandFor)
      );
    case "list":
      if (!Array.isArray(value) || value.length !== pattern.items.length) return false;
      if (comparison.unordered)
        return matchesDistinctValues(pattern.items, value, comparisonForItems(comparison), canStandFor);
      return pattern.items.every((item, index) => matches(item, value[index] ?? null, comparison, canStandFor));
    case "map": {
      if (!isJsonObject(value)) return false;
      const written = comparedKeys(value, comparison).filter((key) => fieldOf(value, key) !== null);
      const entries = new Map(written.map((key) => [nfc(key), fieldOf(value, key)]));
      if (entries.size < written.length || [...entries.keys()].some((key) => !pattern.keys.includes(key))) return false;
      return pattern.keys.every((key, index) =>
        matches(
          pattern.items[index] as Pattern,
          entries.get(key) ?? null,
          comparisonForKey(comparison, key),
          canStandFor,
        ),
      );
    }
  }
}

function occursIn(text: string, part: Pattern): boolean {
  if (part.kind === "one_of") return part.items.some((item) => occursIn(text, item));
  return part.kind === "literal" && typeof part.value === "string" && text.includes(nfc(part.value));
}

/** Whether each pattern can be given a value of its own that it matches. */
function matchesDistinctValues(
  items: readonly Pattern[],
  values: readonly Json[],
  itemComparison: Comparison,
  canStandFor: LabelTest,
): boolean {
  const allowed = (l: number, r: number): boolean =>
    matches(items[l] as Pattern, values[r] ?? null, itemComparison, canStandFor);
  return matchAll(items.length, values.length, allowed) !== undefined;
}

export function labelsIn(pattern: Pattern): string[] {
  if (pattern.kind === "label") return [pattern.name];
  return "items" in pattern ? pattern.items.flatMap(labelsIn) : [];
}

function compareAmounts(value: Json, bound: Json): number {
  const [a, b] = [parseDecimal(value), parseDecimal(bound)];
  return a && b ? compareDecimals(a, b) : Number.NaN;
}

/**
 * Returns a negative number below the bound, zero at it, a positive one above it, and NaN if they can't be compared.
 */
export function compareToBound(value: Json, bound: Json, { decimal, datetime }: Comparison): number {
  if (decimal) return compareAmounts(value, bound);
  if (typeof bound === "number" && typeof value === "number") return value - bound;
  const limit = boundOf(bound);
  if (isNumber(limit)) return isNumber(value) ? compareAmounts(value, limit) : Number.NaN;
  const [a, b] = [parseMoment(value), parseMoment(bound)];
  if (!a || !b) return Number.NaN;
  if (!datetime) return compareMoments(a, b);
  // A bound that is only a date, or only a time of day, is still compared with that part of the value as written.
  return compareMoments(withDefaultParts(a), b.day !== undefined && b.time !== undefined ? withDefaultParts(b) : b);
}

/** Reads a range's bound. YAML gives a long integer as text, but as a bound it can only mean the number. */
export const boundOf = (bound: Json): Json => longInteger(bound) ?? bound;
