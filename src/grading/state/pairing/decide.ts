// Decides whether the expected rows and the changes pair off one to one. Without labels, this is bipartite matching.
// With labels, each label must also stand for the same new key wherever it appears, which makes the problem at least as
// hard as graph isomorphism. So cheap tests come first, and each later one runs only if the answer is still open:
//
// 1. A greedy pairing. If it works, the rows match. Most right states end here.
// 2. A bipartite matching in which any label may stand for any new key (candidates.ts). If there is none, the rows
//    don't match. If no row refers to a label, it is the whole answer.
// 3. An isomorphism test between the expected and the actual references (reference-graph.ts, isomorphism.ts). If it
//    fails, the rows don't match. If the graph holds every use of a label, it is the whole answer.
// 4. A backtracking search over the keys that the labels may stand for (label-search.ts).
import { matchAll } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import type { LabelTest } from "../fields/pattern.js";
import { budget, OutOfSteps } from "./budget.js";
import { candidatesOf } from "./candidates.js";
import { type Accepts, isomorphic } from "./isomorphism.js";
import { searchLabels } from "./label-search.js";
import { referenceGraph } from "./reference-graph.js";

/** Pairing rows through references is NP-hard in general, so the search has a limit. */
export const MAX_SEARCH_STEPS = 50_000_000;

/** Whether the expected rows and the changes pair off one to one. Undefined if the search ran out of steps. */
export function decide(
  expectedRows: readonly ExpectedRow[],
  changes: Changes,
  steps = MAX_SEARCH_STEPS,
): boolean | undefined {
  try {
    return decideWithin(expectedRows, changes, steps);
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

/** Like `decide`, but throws `OutOfSteps` when the steps run out. */
export function decideWithin(expectedRows: readonly ExpectedRow[], changes: Changes, steps: number): boolean {
  if (expectedRows.length !== changes.list.length) return false;
  if (firstFitWorks(expectedRows, changes)) return true;
  const anyNewKey: LabelTest = (_, id) => changes.newIds.has(id);
  if (!expectedRows.every((expectedRow) => changes.list.some((change) => fits(expectedRow, change, anyNewKey)))) {
    return false;
  }
  const candidates = candidatesOf(expectedRows, changes);
  const allowed = (e: number, c: number): boolean => candidates.of[e]?.has(c) === true;
  if (!matchAll(expectedRows.length, expectedRows.length, allowed)) return false;
  const defined = expectedRows.flatMap(({ defines }) => defines ?? []);
  const labels = new Set(defined);
  // A label that is defined twice, or used and never defined, can't match anything.
  if (labels.size < defined.length || expectedRows.some(({ uses }) => uses.some((label) => !labels.has(label))))
    return false;
  if (expectedRows.every(({ uses }) => uses.length === 0)) return true;

  const charge = budget(steps);
  const accepts: Accepts = (expected, actual) => expected.index === -1 || allowed(expected.index, actual.index);
  const { colouring, complete } = referenceGraph(expectedRows, changes, candidates);
  return (
    isomorphic(colouring, accepts, charge) && (complete || searchLabels(expectedRows, changes, candidates, charge))
  );
}

/**
 * Greedily gives each expected row the first free change that fits. Success proves a match, and failure proves nothing.
 * A label that is used before its row is paired may stand for any new key at first, and is checked again at the end.
 */
function firstFitWorks(expectedRows: readonly ExpectedRow[], { list, newIds }: Changes): boolean {
  const free: (Change | undefined)[] = [...list];
  const bound = new Map<string, string>();
  const guessed: [ExpectedRow, Change][] = [];
  let guessing = false;
  const canStandFor: LabelTest = (label, id) => {
    const known = bound.get(label);
    if (known !== undefined) return known === id;
    guessing = true;
    return newIds.has(id);
  };
  for (const expectedRow of expectedRows) {
    guessing = false;
    let index = 0;
    while (index < free.length && !(free[index] && fits(expectedRow, free[index] as Change, canStandFor))) index++;
    const change = free[index];
    if (!change) return false;
    free[index] = undefined;
    if (expectedRow.defines !== undefined) bound.set(expectedRow.defines, change.id as string);
    if (guessing && expectedRow.uses.length > 0) guessed.push([expectedRow, change]);
  }
  return guessed.every(([expectedRow, change]) => fits(expectedRow, change, (label, id) => bound.get(label) === id));
}
