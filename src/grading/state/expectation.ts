import { type Effect, isJsonObject, type Json, type Row, type TableSpec, type TableSpecs } from "../../world/index.js";
import { type Change, fingerprintOf } from "./changes.js";
import {
  type Comparison,
  comparisonOf,
  fieldOf,
  isCompared,
  isGeneratedKey,
  keySource,
  specOf,
} from "./fields/comparison.js";
import {
  type LabelScope,
  labelsIn,
  matcherOf,
  matches,
  type Naming,
  type Pattern,
  parsePattern,
} from "./fields/pattern.js";

/** One right outcome. Rows may hold matchers, and `$labels` in key and reference fields. */
export interface Outcome {
  readonly created: Readonly<Record<string, readonly Row[]>>;
  /** Each row holds its key and the fields that must change. */
  readonly updated: Readonly<Record<string, readonly Row[]>>;
  /** Keys: a value, or for a composite key a list or a map of the key fields. The whole row where there is no key. */
  readonly deleted: Readonly<Record<string, readonly Json[]>>;
  /** Yes/no questions on the last reply, for the judge. */
  readonly rubrics: readonly string[];
}

/** The right outcomes of a task; any one of them passes. Never empty. */
export type Expectation = readonly Outcome[];

export const UNCHANGED: Outcome = { created: {}, updated: {}, deleted: {}, rubrics: [] };

export function changesNothing({ created, updated, deleted }: Outcome): boolean {
  return [created, updated, deleted].every((tables) => Object.values(tables).every((rows) => rows.length === 0));
}

export interface WantedField {
  readonly name: string;
  readonly pattern: Pattern;
  readonly comparison: Comparison;
  readonly labels: readonly string[];
  /** The generated table whose keys the field holds. */
  readonly source: string | undefined;
}

/** An expected effect, parsed. */
export interface ExpectedRow {
  readonly kind: Effect["kind"];
  readonly table: string;
  readonly spec: TableSpec;
  readonly row: Row;
  readonly fields: readonly WantedField[];
  /** The label in the generated key of a new row. */
  readonly defines: string | undefined;
  /** The labels in all other fields. */
  readonly uses: readonly string[];
}

export const EFFECT_KINDS = ["created", "updated", "deleted"] as const;

const parsed = new WeakMap<Outcome, { readonly specs: TableSpecs; readonly wants: readonly ExpectedRow[] }>();

/** Parsed once for each outcome object, since a task is graded many times. */
export function expectedRowsOf(outcome: Outcome, specs: TableSpecs): readonly ExpectedRow[] {
  const known = parsed.get(outcome);
  if (known?.specs === specs) return known.wants;
  const wants: ExpectedRow[] = [];
  for (const kind of EFFECT_KINDS) {
    for (const [table, entries] of Object.entries<readonly Json[]>(outcome[kind])) {
      for (const entry of entries) {
        const row = kind === "deleted" ? deletedRow(entry, specOf(specs, table)) : (entry as Row);
        wants.push(parseWant(kind, table, row, specs));
      }
    }
  }
  parsed.set(outcome, { specs, wants });
  return wants;
}

/** The fields that an entry of `deleted` names. Key fields that it lacks are null, so it can't match by omission. */
export function deletedRow(entry: Json, { key }: TableSpec): Row {
  const blank = Object.fromEntries(key.map((field) => [field, null]));
  if (isJsonObject(entry) && (key.length !== 1 || Object.hasOwn(entry, key[0] as string) || !matcherOf(entry)))
    return { ...blank, ...entry };
  const values = key.length === 1 ? [entry] : entry;
  if (!Array.isArray(values) || values.length !== key.length) return blank;
  return Object.fromEntries(key.map((field, index) => [field, values[index]]));
}

export function labelScope(specs: TableSpecs, table: string, field: string): LabelScope {
  const { key, references } = specOf(specs, table);
  return key.includes(field) || Object.hasOwn(references, field)
    ? { table: keySource(specs, table, field) }
    : undefined;
}

function parseWant(kind: ExpectedRow["kind"], table: string, row: Row, specs: TableSpecs): ExpectedRow {
  const spec = specOf(specs, table);
  const fields: WantedField[] = [];
  const uses: string[] = [];
  let defines: string | undefined;
  for (const name of Object.keys(row)) {
    if (!isCompared(spec, name)) continue;
    const comparison = comparisonOf(spec, name);
    const scope = labelScope(specs, table, name);
    const pattern = parsePattern(fieldOf(row, name), comparison, scope);
    const labels = labelsIn(pattern);
    if (kind === "created" && pattern.kind === "label" && isGeneratedKey(spec, name)) defines = pattern.name;
    else uses.push(...labels);
    fields.push({ name, pattern, comparison, labels, source: scope?.table });
  }
  return { kind, table, spec, row, fields, defines, uses };
}

export function fieldFits(field: WantedField, change: Change, naming: Naming): boolean {
  const { name, pattern } = field;
  if (pattern.kind === "label" && isGeneratedKey(change.spec, name)) {
    return change.id !== undefined && naming(pattern.name, change.id);
  }
  const value = fieldOf(change.row, name);
  if (pattern.kind !== "literal") return matches(pattern, value, field.comparison, naming);
  return pattern.value === value || pattern.fingerprint === fingerprintOf(change, name);
}

export function sameKind(want: ExpectedRow, { effect }: Change): boolean {
  return want.table === effect.table && want.kind === effect.kind;
}

export function fits(want: ExpectedRow, change: Change, naming: Naming): boolean {
  if (!sameKind(want, change)) return false;
  for (const field of want.fields) if (!fieldFits(field, change, naming)) return false;
  for (const name of change.mustName) if (!Object.hasOwn(want.row, name)) return false;
  return true;
}
