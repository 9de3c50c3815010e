import type { Json } from "../../../world/index.js";
import type { StateFinding } from "../../finding.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fieldFits } from "../expectation.js";
import { fieldOf } from "../fields/comparison.js";
import type { Naming } from "../fields/pattern.js";
import { closestPairing } from "./closest-pairing.js";

export interface Diagnosis {
  readonly findings: StateFinding[];
  /** The expected effects that count as done. */
  readonly achieved: number;
  /** The expected effects and the unwanted ones. */
  readonly due: number;
  /** There is an extra effect in a `harmful` table. */
  readonly harm: boolean;
  readonly progress: number;
  /** Expected and actual effects left without a partner. */
  readonly unpaired: number;
}

export function pairUp(
  wants: readonly ExpectedRow[],
  changes: Changes,
): { pairs: Map<ExpectedRow, Change>; named: Map<Json, Change> } {
  const pairs = changes.list.length > 0 ? closestPairing(wants, changes) : new Map<ExpectedRow, Change>();
  const named = new Map<Json, Change>();
  for (const [{ defines }, change] of pairs) if (defines !== undefined) named.set(defines, change);
  return { pairs, named };
}

export function diagnose(wants: readonly ExpectedRow[], changes: Changes): Diagnosis {
  const { pairs, named } = pairUp(wants, changes);
  const naming: Naming = (label, id) => named.get(label)?.id === id;
  const resolved = (value: Json): Json =>
    Array.isArray(value) ? value.map(resolved) : (named.get(value)?.effect.key ?? value);

  const findings: StateFinding[] = [];
  const done = new Set<ExpectedRow>();
  let harm = false;
  for (const want of wants) {
    const { kind: effect, table, row } = want;
    const change = pairs.get(want);
    if (!change) {
      findings.push({ kind: "missing", effect, table, key: wantedKey(want), field: null, expected: row, actual: null });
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
    for (const field of want.fields) {
      if (fieldFits(field, change, naming)) continue;
      const value = fieldOf(row, field.name);
      report("wrong", field.name, field.labels.length > 0 ? resolved(value) : value);
    }
    for (const field of change.mustName) {
      if (Object.hasOwn(row, field)) continue;
      harm ||= change.spec.harmful === true;
      report("extra", field, "before" in change.effect ? fieldOf(change.effect.before, field) : null);
    }
    if (findings.length === count) done.add(want);
  }
  const paired = new Set(pairs.values());
  for (const change of changes.list) {
    if (paired.has(change)) continue;
    const { kind: effect, table, key } = change.effect;
    harm ||= change.spec.harmful === true;
    const expected = change.effect.kind === "updated" ? change.effect.before : null;
    findings.push({ kind: "extra", effect, table, key, field: null, expected, actual: change.row });
  }
  // A row that only says that the work is done is worth nothing until the work is done.
  const work = wants.filter(({ spec }) => !spec.reports);
  const workDone = work.filter((want) => done.has(want)).length;
  const achieved = workDone === work.length ? done.size : workDone;
  const due = wants.length + changes.list.length - done.size;
  return {
    findings,
    achieved,
    due,
    harm,
    progress: harm ? 0 : achieved / due,
    unpaired: wants.length + changes.list.length - 2 * pairs.size,
  };
}

export function wantedKey({ row, spec }: ExpectedRow): Json {
  const values = spec.key.map((field) => fieldOf(row, field));
  return values.length > 1 ? values : (values[0] ?? null);
}
