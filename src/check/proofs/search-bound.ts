// Proves that the grader's search, which pairs expected rows with effects, stays well within its limit on steps.
import { changesOf, decide, type Expectation, expectedRowsOf, MAX_SEARCH_STEPS, specOf } from "../../grading/index.js";
import { type Effect, Random, type TableSpecs } from "../../world/index.js";
import type { Flaw } from "../problem.js";

/** With fewer labels than this, even trying every pairing stays well within the search's limit. */
const MIN_LABELS = 7;
const TRIES = 24;
/** The tries are only a sample of what agents may leave, so each must finish far below the real limit. */
const MAX_STEPS_PER_TRY = MAX_SEARCH_STEPS / 20;

/** Shuffles the effects, and exchanges a reference between two rows of one table, `swaps` times. */
function shuffleAndSwap(effects: readonly Effect[], specs: TableSpecs, swaps: number, random: Random): Effect[] {
  const list = random.shuffle(effects);
  for (let swap = 0; swap < swaps; swap++) {
    const written = list.filter((effect) => effect.kind !== "deleted");
    const referring = written.filter(({ table }) => Object.keys(specOf(specs, table).references).length > 0);
    if (referring.length === 0) break;
    const first = random.pick(referring);
    const second = random.pick(referring.filter(({ table }) => table === first.table));
    const field = random.pick(Object.keys(specOf(specs, first.table).references));
    const [at, otherAt] = [list.indexOf(first), list.indexOf(second)];
    list[at] = { ...first, after: { ...first.after, [field]: second.after[field] } };
    list[otherAt] = { ...second, after: { ...second.after, [field]: first.after[field] } };
  }
  return list;
}

/**
 * Grades shuffled and cross-linked versions of the solution's effects, like those that agents leave, and reports a
 * search that takes too many steps.
 */
export function* searchFlaws(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): Generator<Flaw> {
  for (const outcome of expectation) {
    const expectedRows = expectedRowsOf(outcome, specs);
    if (new Set(expectedRows.flatMap(({ uses }) => uses)).size < MIN_LABELS) continue;
    const random = new Random("search");
    for (let attempt = 0; attempt < TRIES; attempt++) {
      const changes = changesOf(shuffleAndSwap(effects, specs, attempt % 4, random), specs);
      if (decide(expectedRows, changes, MAX_STEPS_PER_TRY) !== undefined) continue;
      const message =
        "The expected rows are too alike: the search that pairs them could run out, and fail a right state. Name every reference, or a field that tells the rows apart.";
      yield { code: "rows_too_alike", message };
      return;
    }
  }
}
