// What a task expects, as its author wrote it (`Outcome`) and parsed for grading (`ExpectedRow`), and the test for
// whether one change fits one expected row.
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
  type LabelTest,
  labelsIn,
  matcherOf,
  matches,
  type Pattern,
  parsePattern,
} from "./fields/pattern.js";

/** One right outcome. Rows may hold matchers, and `$labels` in key and reference fields. */
export interface Outcome {
  readonly created: Readonly<Record<string, readonly Row[]>>;
  /** Each row holds its key and the fields that must change. */
  readonly updated: Readonly<Record<string, readonly Row[]>>;
  /**
   * The key of each row: a value or, for a composite key, a list or a map. A table without a key takes the whole row.
   */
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

/** One compared field of an expected row. */
export interface ExpectedField {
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
  readonly fields: readonly ExpectedField[];
  /** The label that this row defines: the one in its generated key, if it is a created row. */
  readonly defines: string | undefined;
  /** The labels that this row refers to, in all its other fields. */
  readonly uses: readonly string[];
}

export const EFFECT_KINDS = ["created", "updated", "deleted"] as const;

const parsed = new WeakMap<Outcome, { readonly specs: TableSpecs; readonly expectedRows: readonly ExpectedRow[] }>();

/** Parses an outcome. The result is cached for each outcome object, since a task is graded many times. */
export function expectedRowsOf(outcome: Outcome, specs: TableSpecs): readonly ExpectedRow[] {
  const known = parsed.get(outcome);
  if (known?.specs === specs) return known.expectedRows;
  const expectedRows: ExpectedRow[] = [];
  for (const kind of EFFECT_KINDS) {
    for (const [table, entries] of Object.entries<readonly Json[]>(outcome[kind])) {
      for (const entry of entries) {
        const row = kind === "deleted" ? deletedRow(entry, specOf(specs, table)) : (entry as Row);
        expectedRows.push(parseExpectedRow(kind, table, row, specs));
      }
    }
  }
  parsed.set(outcome, { specs, expectedRows });
  return expectedRows;
}

/** Turns an entry of `deleted` into a row. Key fields that it lacks become null, so that a partial key can't match. */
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

function parseExpectedRow(kind: ExpectedRow["kind"], table: string, row: Row, specs: TableSpecs): ExpectedRow {
  const spec = specOf(specs, table);
  const fields: ExpectedField[] = [];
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

export function fieldFits(field: ExpectedField, change: Change, canStandFor: LabelTest): boolean {
  const { name, pattern } = field;
  if (pattern.kind === "label" && isGeneratedKey(change.spec, name)) {
    return change.id !== undefined && canStandFor(pattern.name, change.id);
  }
  const value = fieldOf(change.row, name);
  if (pattern.kind !== "literal") return matches(pattern, value, field.comparison, canStandFor);
  return pattern.value === value || pattern.fingerprint === fingerprintOf(change, name);
}

export function sameKind(expectedRow: ExpectedRow, { effect }: Change): boolean {
  return expectedRow.table === effect.table && expectedRow.kind === effect.kind;
}

/** Whether the change is of the expected row's kind and table, fits all its fields, and changes nothing else. */
export function fits(expectedRow: ExpectedRow, change: Change, canStandFor: LabelTest): boolean {
  if (!sameKind(expectedRow, change)) return false;
  for (const field of expectedRow.fields) if (!fieldFits(field, change, canStandFor)) return false;
  for (const name of change.mustName) if (!Object.hasOwn(expectedRow.row, name)) return false;
  return true;
}
