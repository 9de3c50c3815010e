// Explains a state that doesn't match an outcome: lists the findings, and counts the progress.
import type { Json } from "../../../world/index.js";
import type { StateFinding } from "../../finding.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fieldFits } from "../expectation.js";
import { fieldOf } from "../fields/comparison.js";
import type { LabelTest } from "../fields/pattern.js";
import { closestPairing } from "./closest-pairing.js";

export interface Diagnosis {
  readonly findings: StateFinding[];
  /** How many expected effects count as done. */
  readonly achieved: number;
  /** The number of expected effects plus the number of unwanted ones. Progress is `achieved` divided by this. */
  readonly due: number;
  /** There is an extra effect in a `harmful` table. */
  readonly harm: boolean;
  readonly progress: number;
  /** How many expected and actual effects have no partner. */
  readonly unpaired: number;
}

/** Returns the closest pairing, and the change that each label stands for in it. */
export function pairUp(
  expectedRows: readonly ExpectedRow[],
  changes: Changes,
): { pairs: Map<ExpectedRow, Change>; byLabel: Map<Json, Change> } {
  const pairs = changes.list.length > 0 ? closestPairing(expectedRows, changes) : new Map<ExpectedRow, Change>();
  const byLabel = new Map<Json, Change>();
  for (const [{ defines }, change] of pairs) if (defines !== undefined) byLabel.set(defines, change);
  return { pairs, byLabel };
}

export function diagnose(expectedRows: readonly ExpectedRow[], changes: Changes): Diagnosis {
  const { pairs, byLabel } = pairUp(expectedRows, changes);
  const canStandFor: LabelTest = (label, id) => byLabel.get(label)?.id === id;
  const resolveLabels = (value: Json): Json =>
    Array.isArray(value) ? value.map(resolveLabels) : (byLabel.get(value)?.effect.key ?? value);

  const findings: StateFinding[] = [];
  const done = new Set<ExpectedRow>();
  let harm = false;
  for (const expectedRow of expectedRows) {
    const { kind: effect, table, row } = expectedRow;
    const change = pairs.get(expectedRow);
    if (!change) {
      findings.push({
        kind: "missing",
        effect,
        table,
        key: expectedKey(expectedRow),
        field: null,
        expected: row,
        actual: null,
      });
      continue;
    }
    const count = findings.length;
    const report = (kind: StateFinding["kind"], field: string, expected: Json): void => {
      findings.push({
        kind,
        effect,
        table,
        key: change.effect.key,
        field,
        expected,
        actual: fieldOf(change.row, field),
      });
    };
    for (const field of expectedRow.fields) {
      if (fieldFits(field, change, canStandFor)) continue;
      const value = fieldOf(row, field.name);
      report("wrong", field.name, field.labels.length > 0 ? resolveLabels(value) : value);
    }
    for (const field of change.mustName) {
      if (Object.hasOwn(row, field)) continue;
      harm ||= change.spec.harmful === true;
      report("extra", field, "before" in change.effect ? fieldOf(change.effect.before, field) : null);
    }
    if (findings.length === count) done.add(expectedRow);
  }
  const paired = new Set(pairs.values());
  for (const change of changes.list) {
    if (paired.has(change)) continue;
    const { kind: effect, table, key } = change.effect;
    harm ||= change.spec.harmful === true;
    const expected = change.effect.kind === "updated" ? change.effect.before : null;
    findings.push({ kind: "extra", effect, table, key, field: null, expected, actual: change.row });
  }
  // A row in a `reports` table only says that the work is done, so it counts only once all the other rows are right.
  const work = expectedRows.filter(({ spec }) => !spec.reports);
  const workDone = work.filter((expectedRow) => done.has(expectedRow)).length;
  const achieved = workDone === work.length ? done.size : workDone;
  const due = expectedRows.length + changes.list.length - done.size;
  return {
    findings,
    achieved,
    due,
    harm,
    progress: harm ? 0 : achieved / due,
    unpaired: expectedRows.length + changes.list.length - 2 * pairs.size,
  };
}

export function expectedKey({ row, spec }: ExpectedRow): Json {
  const values = spec.key.map((field) => fieldOf(row, field));
  return values.length > 1 ? values : (values[0] ?? null);
}
