import { changesOf } from "../../../src/grading/state/changes.js";
import { closestPairing } from "../../../src/grading/state/diagnosis/closest-pairing.js";
import type { Outcome } from "../../../src/grading/state/expectation.js";
import { expectedRowsOf } from "../../../src/grading/state/expectation.js";
import { isGeneratedKey, writtenFields } from "../../../src/grading/state/fields/comparison.js";
import type { Effect, TableSpecs } from "../../../src/world/index.js";

export interface UnconstrainedField {
  readonly table: string;
  readonly field: string;
}

/**
 * Fields that the effects write in a created row while the expected row neither names them nor its table ignores
 * them. Any value would pass there. Generated keys are free by design, and are not listed.
 */
export function unconstrainedFields(
  effects: readonly Effect[],
  outcome: Outcome,
  specs: TableSpecs,
): UnconstrainedField[] {
  const found = new Map<string, UnconstrainedField>();
  for (const [{ kind, table, row, spec }, change] of closestPairing(
    expectedRowsOf(outcome, specs),
    changesOf(effects, specs),
  )) {
    if (kind !== "created") continue;
    for (const field of writtenFields(change.row, spec)) {
      if (!Object.hasOwn(row, field) && !isGeneratedKey(spec, field)) found.set(`${table}\0${field}`, { table, field });
    }
  }
  return [...found.keys()].sort().map((name) => found.get(name) as UnconstrainedField);
}
