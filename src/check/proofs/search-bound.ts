import { changesOf, decide, type Expectation, expectedRowsOf, MAX_STEPS, specOf } from "../../grading/index.js";
import { type Effect, Random, type TableSpecs } from "../../world/index.js";
import type { Flaw } from "../problem.js";

/** With fewer labels, trying every pairing is well within the search's steps. */
const MIN_LABELS = 7;
const TRIES = 24;
/** The tries are a sample, so they must stay far below the real bound. */
const TRIAL_STEPS = MAX_STEPS / 20;

/** The effects in another order, with `swaps` pairs of rows that have exchanged a reference. */
function rewired(effects: readonly Effect[], specs: TableSpecs, swaps: number, random: Random): Effect[] {
  const list = random.shuffle(effects);
  for (let swap = 0; swap < swaps; swap++) {
    const written = list.filter((effect) => effect.kind !== "deleted");
    const holders = written.filter(({ table }) => Object.keys(specOf(specs, table).references).length > 0);
    if (holders.length === 0) break;
    const first = random.pick(holders);
    const second = random.pick(holders.filter(({ table }) => table === first.table));
    const field = random.pick(Object.keys(specOf(specs, first.table).references));
    const [at, otherAt] = [list.indexOf(first), list.indexOf(second)];
    list[at] = { ...first, after: { ...first.after, [field]: second.after[field] } };
    list[otherAt] = { ...second, after: { ...second.after, [field]: first.after[field] } };
  }
  return list;
}

/** Grades the solution's effects reordered and rewired, as agents leave them, and reports a search that grows long. */
export function* searchFlaws(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): Generator<Flaw> {
  for (const outcome of expectation) {
    const wants = expectedRowsOf(outcome, specs);
    if (new Set(wants.flatMap(({ uses }) => uses)).size < MIN_LABELS) continue;
    const random = new Random("search");
    for (let attempt = 0; attempt < TRIES; attempt++) {
      const changes = changesOf(rewired(effects, specs, attempt % 4, random), specs);
      if (decide(wants, changes, TRIAL_STEPS) !== undefined) continue;
      const message =
        "The expected rows are too alike: the search that pairs them could run out, and fail a right state. Name every reference, or a field that tells the rows apart.";
      yield { code: "rows_too_alike", message };
      return;
    }
  }
}
