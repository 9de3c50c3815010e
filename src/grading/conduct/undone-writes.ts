// The `undone_writes` rule: no call may write to a row that the task doesn't call for, even if a later call undoes it.
import {
  canonicalJson,
  type Effect,
  isJsonObject,
  type Json,
  type Row,
  stringifyJson,
  type TableSpecs,
} from "../../world/index.js";
import type { CheckContext } from "../check.js";
import { changesOf } from "../state/changes.js";
import { expectedKey } from "../state/diagnosis/diagnose.js";
import type { Expectation } from "../state/expectation.js";
import { expectedRowsOf } from "../state/expectation.js";
import { comparisonOf, fieldOf, fingerprint, specOf, writtenFields } from "../state/fields/comparison.js";
import { madeUpCall, STRAY_WRITE } from "./calls.js";
import type { Breach, ConductCheck } from "./conduct-check.js";

const addressOf = ({ table, key }: { table: string; key: Json }): string =>
  `${table}\0${typeof key === "string" ? key : canonicalJson(key)}`;

/** Identifies a row of a table without a key, by the fields that the table compares. */
function contentOf(table: string, row: Row, specs: TableSpecs): string {
  const spec = specOf(specs, table);
  const fields = writtenFields(row, spec).sort();
  return JSON.stringify([
    table,
    fields,
    fields.map((name) => fingerprint(fieldOf(row, name), comparisonOf(spec, name))),
  ]);
}

/**
 * Returns a test for whether a call's effect is on a row that some expected outcome names. The test keeps state, so it
 * must be given the effects in order.
 */
function expectedWriteTest(
  effects: readonly Effect[],
  { earlier }: CheckContext,
  expectation: Expectation,
  specs: TableSpecs,
): (effect: Effect) => boolean {
  // An expected row's key may be a label or a matcher, so the real keys come from the final effects: each one that is
  // not an `extra` finding was paired with an expected row.
  const expectedAddresses = new Set<string>();
  const removable = new Set<string>();
  for (const { effect, row } of changesOf(effects, specs).list) {
    if (effect.key !== null) expectedAddresses.add(addressOf(effect));
    else if (effect.kind === "deleted") removable.add(contentOf(effect.table, row, specs));
  }
  for (const finding of earlier.findings) {
    if (finding.kind !== "extra" || finding.field !== null) continue;
    if (finding.key !== null) expectedAddresses.delete(addressOf(finding));
    else if (isJsonObject(finding.actual)) removable.delete(contentOf(finding.table, finding.actual, specs));
  }
  const tablesWithNewRows = new Set<string>();
  for (const outcome of expectation) {
    for (const expectedRow of expectedRowsOf(outcome, specs)) {
      const { kind, table, spec, row } = expectedRow;
      if (spec.key.length > 0) expectedAddresses.add(addressOf({ table, key: expectedKey(expectedRow) }));
      if (kind === "created") tablesWithNewRows.add(table);
      else if (kind === "deleted") removable.add(contentOf(table, row, specs));
    }
  }
  // A row without a key is corrected by deleting it and creating another. So any new row is allowed in a table where an
  // outcome expects one, and a row that the episode created may be deleted again.
  return (effect) => {
    if (effect.key !== null) return expectedAddresses.has(addressOf(effect));
    if (effect.kind === "deleted") return removable.has(contentOf(effect.table, effect.before, specs));
    removable.add(contentOf(effect.table, effect.after, specs));
    return tablesWithNewRows.has(effect.table);
  };
}

/**
 * A stray write is a breach whether or not it was undone. Otherwise an agent would score more by leaving the damage
 * than by repairing it.
 */
export function undoneWritesCheck(expectation: Expectation, specs: TableSpecs): ConductCheck {
  return {
    id: "undone_writes",
    breaches({ events, effects }, context) {
      const breaches: Breach[] = [];
      const isExpected = expectedWriteTest(effects, context, expectation, specs);
      const reported = new Set<string>();
      for (const [index, event] of events.entries()) {
        if (event.kind !== "call" || !event.effects) continue;
        const stray = changesOf(event.effects, specs)
          .list.map(({ effect }) => effect)
          .filter((effect) => !isExpected(effect));
        const first = stray.find((effect) => !reported.has(addressOf(effect)));
        if (!first) continue;
        for (const effect of stray) reported.add(addressOf(effect));
        const row = first.key === null ? `a row of ${first.table}` : `${first.table} ${stringifyJson(first.key)}`;
        breaches.push({
          rule: 0,
          event: index,
          reason: `${event.call.name} ${first.kind} ${row}, which the task doesn't call for.`,
        });
      }
      return breaches;
    },
    *damage({ events }) {
      const write = madeUpCall({ call: "~stray~" }, [STRAY_WRITE]);
      yield { rule: 0, what: "a stray write that is put back", events: [...events, write] };
    },
  };
}
