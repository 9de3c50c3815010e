// Derives an expected outcome from the effects of a solution, for tasks that have no `expect`.
import { type Effect, isJsonObject, isNumber, type Json, type Row, type TableSpecs } from "../../world/index.js";
import { groupBy } from "../group-by.js";
import { type Change, changesOf } from "./changes.js";
import type { Outcome } from "./expectation.js";
import {
  comparisonOf,
  fieldOf,
  isCompared,
  isGeneratedKey,
  keyId,
  keySource,
  specOf,
  withoutIgnoredParts,
  writtenFields,
} from "./fields/comparison.js";
import { isLabel } from "./fields/pattern.js";
import { resemblesMatcher } from "./validation/matcher-problems.js";

/** The outcome that asks for exactly these effects, up to a renaming of generated keys. */
export function outcomeOf(effects: readonly Effect[], specs: TableSpecs): Outcome {
  const { list } = changesOf(effects, specs);
  const labels = new Map<string, string>();
  for (const { id, effect } of list) if (id !== undefined) labels.set(id, `$${effect.table}_${labels.size + 1}`);

  const expected = ({ row, effect, spec }: Change, field: string): Json => {
    const value = withoutIgnoredParts(fieldOf(row, field), comparisonOf(spec, field));
    const source = keySource(specs, effect.table, field);
    if (source === undefined || effect.kind === "deleted") return literal(value);
    const labelOrLiteral = (key: Json): Json => labels.get(keyId(source, key)) ?? literal(key);
    return Array.isArray(value) ? value.map(labelOrLiteral) : labelOrLiteral(value);
  };
  const rowOf = (change: Change, fields: readonly string[]): Row =>
    Object.fromEntries(fields.map((field) => [field, expected(change, field)]));
  const section = <T>(kind: Effect["kind"], entry: (change: Change) => T): Record<string, T[]> => {
    const changes = list.filter(({ effect }) => effect.kind === kind);
    return Object.fromEntries(
      [...groupBy(changes, ({ effect }) => effect.table)].map(([t, rows]) => [t, rows.map(entry)]),
    );
  };

  return {
    created: section("created", (change) => {
      const { row, spec, id } = change;
      const isExpected = (field: string): boolean =>
        isCompared(spec, field) && (id !== undefined || !isGeneratedKey(spec, field));
      return rowOf(change, Object.keys(row).filter(isExpected));
    }),
    updated: section("updated", (change) => rowOf(change, [...change.spec.key, ...change.mustName])),
    deleted: section("deleted", (change): Json => {
      const { key } = change.spec;
      const row = rowOf(change, key.length > 0 ? key : change.mustName);
      const single = key.length === 1 ? fieldOf(row, key[0] as string) : null;
      return typeof single === "object" && !isNumber(single) ? row : single;
    }),
    rubrics: [],
  };
}

/**
 * Tightens an outcome from `outcomeOf`: its created rows also expect null in the fields that they lack and that
 * `effects` or their sibling rows write. No author chose to leave those fields free. They are optional ones that the
 * solution happened not to fill.
 */
export function expectNullInUnsetFields(outcome: Outcome, effects: readonly Effect[], specs: TableSpecs): Outcome {
  // A keyless row that was only rewritten is among the raw effects as a creation, and must not take a new row's place.
  const { list } = changesOf(effects, specs);
  const closed = Object.entries(outcome.created).map(([table, rows]) => {
    const spec = specOf(specs, table);
    const createdRows = list.flatMap(({ effect }) =>
      effect.kind === "created" && effect.table === table ? [effect.after] : [],
    );
    const fields = new Set(rows.flatMap((row) => Object.keys(row)));
    // One unexpected field is enough to fail a row, and one surplus row to fail the task. Taking no more than that
    // keeps an agent's writes from inflating the outcome.
    for (const row of createdRows.slice(0, rows.length)) {
      const unexpected = writtenFields(row, spec).find((field) => !fields.has(field) && !isGeneratedKey(spec, field));
      if (unexpected !== undefined) fields.add(unexpected);
    }
    const blank = [...fields].filter((field) => !isGeneratedKey(spec, field)).map((field) => [field, null]);
    return [table, rows.map((row) => ({ ...row, ...Object.fromEntries(blank), ...row }))];
  });
  return { ...outcome, created: Object.fromEntries(closed) };
}

/** Wraps a value in `equals` if it could be taken for a label or a matcher. */
function literal(value: Json): Json {
  return couldBeMisread(value) ? { equals: value } : value;
}

function couldBeMisread(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.some(couldBeMisread);
  return isJsonObject(value) ? resemblesMatcher(value) || Object.values(value).some(couldBeMisread) : isLabel(value);
}
