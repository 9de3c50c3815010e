// Finds the created rows that an expectation's labels stand for.
import type { Effect, Row, TableSpecs } from "../../world/index.js";
import { type Change, changesOf } from "./changes.js";
import { pairUp } from "./diagnosis/diagnose.js";
import type { Outcome } from "./expectation.js";
import { type ExpectedRow, expectedRowsOf, fits } from "./expectation.js";
import { decide } from "./pairing/decide.js";

/** A marker field. Adding it to one expected row and one actual row forces those two to pair with each other. */
const PIN = { "~pinned~": true };

/** Whether the effects still match the outcome when this expected row must pair with this change. */
function matchesWith(
  expectedRow: ExpectedRow,
  change: Change,
  effects: readonly Effect[],
  outcome: Outcome,
  specs: TableSpecs,
): boolean {
  const rows =
    outcome.created[expectedRow.table]?.map((row) => (row === expectedRow.row ? { ...row, ...PIN } : row)) ?? [];
  const pinned = effects.map((effect) =>
    effect === change.effect ? { ...effect, after: { ...change.row, ...PIN } } : effect,
  );
  const expectedRows = expectedRowsOf(
    { ...outcome, created: { ...outcome.created, [expectedRow.table]: rows } },
    specs,
  );
  return decide(expectedRows, changesOf(pinned, specs)) === true;
}

/**
 * Returns the created rows that each label of the outcome can stand for. If the effects match, these are all the rows
 * that it stands for in some valid pairing, since look-alike rows can swap labels. Otherwise it is the closest row.
 */
export function labelledRows(effects: readonly Effect[], outcome: Outcome, specs: TableSpecs): Map<string, Row[]> {
  const changes = changesOf(effects, specs);
  const expectedRows = expectedRowsOf(outcome, specs);
  const matched = decide(expectedRows, changes) === true;
  let closest: Map<ExpectedRow, Change> | undefined;
  const changesFor = (expectedRow: ExpectedRow): Change[] => {
    const alike = matched ? changes.list.filter((change) => fits(expectedRow, change, () => true)) : [];
    const exact =
      alike.length > 1 ? alike.filter((each) => matchesWith(expectedRow, each, effects, outcome, specs)) : alike;
    if (exact.length > 0) return exact;
    closest ??= pairUp(expectedRows, changes).pairs;
    const partner = closest.get(expectedRow);
    return partner ? [partner] : [];
  };
  return new Map(
    expectedRows.flatMap((expectedRow) =>
      expectedRow.defines ? [[expectedRow.defines, changesFor(expectedRow).map(({ row }) => row)]] : [],
    ),
  );
}
