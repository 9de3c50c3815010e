// Finds the created rows that an expectation's labels stand for.
import type { Effect, Row, TableSpecs } from "../../world/index.js";
import { type Change, changesOf } from "./changes.js";
import { pairUp } from "./diagnosis/diagnose.js";
import type { Outcome } from "./expectation.js";
import { type ExpectedRow, expectedRowsOf, fits } from "./expectation.js";
import { decide } from "./pairing/decide.js";

/** A field that one expected row and one actual row are given, so that they can pair only with each other. */
const PIN = { "~pinned~": true };

/** Whether the effects match the outcome when this expected row has to be that created one. */
function matchesWith(
  want: ExpectedRow,
  change: Change,
  effects: readonly Effect[],
  outcome: Outcome,
  specs: TableSpecs,
): boolean {
  const rows = outcome.created[want.table]?.map((row) => (row === want.row ? { ...row, ...PIN } : row)) ?? [];
  const pinned = effects.map((effect) =>
    effect === change.effect ? { ...effect, after: { ...change.row, ...PIN } } : effect,
  );
  const wants = expectedRowsOf({ ...outcome, created: { ...outcome.created, [want.table]: rows } }, specs);
  return decide(wants, changesOf(pinned, specs)) === true;
}

/**
 * For each label of the outcome, the created rows that it can stand for. When the effects match, these are its rows in
 * every way of matching them, since look-alike rows can take each other's labels. Otherwise it is the closest row.
 */
export function labelledRows(effects: readonly Effect[], outcome: Outcome, specs: TableSpecs): Map<string, Row[]> {
  const changes = changesOf(effects, specs);
  const wants = expectedRowsOf(outcome, specs);
  const matched = decide(wants, changes) === true;
  let closest: Map<ExpectedRow, Change> | undefined;
  const changesFor = (want: ExpectedRow): Change[] => {
    const alike = matched ? changes.list.filter((change) => fits(want, change, () => true)) : [];
    const exact = alike.length > 1 ? alike.filter((each) => matchesWith(want, each, effects, outcome, specs)) : alike;
    if (exact.length > 0) return exact;
    closest ??= pairUp(wants, changes).pairs;
    const partner = closest.get(want);
    return partner ? [partner] : [];
  };
  return new Map(
    wants.flatMap((want) => (want.defines ? [[want.defines, changesFor(want).map(({ row }) => row)]] : [])),
  );
}
