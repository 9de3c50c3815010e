import { matchAll } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import type { Naming } from "../fields/pattern.js";
import { budget, OutOfSteps } from "./budget.js";
import { candidatesOf } from "./candidates.js";
import { type Accepts, isomorphic } from "./isomorphism.js";
import { searchLabels } from "./label-search.js";
import { referenceGraph } from "./reference-graph.js";

/** Pairing rows through references is NP-hard in general, so the search needs an end. */
export const MAX_STEPS = 50_000_000;

/** Whether wants and changes pair off one to one; undefined if the search ran out of steps. */
export function decide(wants: readonly ExpectedRow[], changes: Changes, steps = MAX_STEPS): boolean | undefined {
  try {
    return decideWithin(wants, changes, steps);
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

/** As `decide`, but throws `OutOfSteps`. */
export function decideWithin(wants: readonly ExpectedRow[], changes: Changes, steps: number): boolean {
  if (wants.length !== changes.list.length) return false;
  if (firstFitWorks(wants, changes)) return true;
  const anyNewKey: Naming = (_, id) => changes.newIds.has(id);
  if (!wants.every((want) => changes.list.some((change) => fits(want, change, anyNewKey)))) {
    return false;
  }
  const candidates = candidatesOf(wants, changes);
  const allowed = (want: number, change: number): boolean => candidates.of[want]?.has(change) === true;
  if (!matchAll(wants.length, wants.length, allowed)) return false;
  const defined = wants.flatMap(({ defines }) => defines ?? []);
  const labels = new Set(defined);
  if (labels.size < defined.length || wants.some(({ uses }) => uses.some((label) => !labels.has(label)))) return false;
  if (wants.every(({ uses }) => uses.length === 0)) return true;

  const spend = budget(steps);
  const accepts: Accepts = (want, change) => want.index === -1 || allowed(want.index, change.index);
  const { colouring, complete } = referenceGraph(wants, changes, candidates);
  return isomorphic(colouring, accepts, spend) && (complete || searchLabels(wants, changes, candidates, spend));
}

/** Gives each want the first change that fits. Success proves a match; failure proves nothing. */
function firstFitWorks(wants: readonly ExpectedRow[], { list, newIds }: Changes): boolean {
  const free: (Change | undefined)[] = [...list];
  const bound = new Map<string, string>();
  const guessed: [ExpectedRow, Change][] = [];
  let guessing = false;
  const naming: Naming = (label, id) => {
    const known = bound.get(label);
    if (known !== undefined) return known === id;
    guessing = true;
    return newIds.has(id);
  };
  for (const want of wants) {
    guessing = false;
    let index = 0;
    while (index < free.length && !(free[index] && fits(want, free[index] as Change, naming))) index++;
    const change = free[index];
    if (!change) return false;
    free[index] = undefined;
    if (want.defines !== undefined) bound.set(want.defines, change.id as string);
    if (guessing && want.uses.length > 0) guessed.push([want, change]);
  }
  return guessed.every(([want, change]) => fits(want, change, (label, id) => bound.get(label) === id));
}
