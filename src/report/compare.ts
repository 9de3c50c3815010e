import { InputError } from "../errors/input-error.js";
import { type Difference, differences, manifestDifferences } from "../runs/index.js";
import { type PairedDifference, pairedDifference } from "../stats/paired.js";
import { neverFailed } from "../stats/pass-rates.js";
import { requireKnown } from "./choose-trial.js";
import { incompleteNotices, snapshotDifferences } from "./notices.js";
import type { RunResults } from "./run-results.js";
import { distinctlyLabelled, runNotices } from "./summarise.js";
import type { ModelSummary, TaskResult } from "./summary.js";

export interface CompareOptions {
  readonly modelA?: string | undefined;
  readonly modelB?: string | undefined;
  /** Compare the shared tasks of runs whose snapshots differ. Default: false. */
  readonly allowDifferentTasks?: boolean | undefined;
}

export interface TaskChange {
  readonly task_uid: string;
  readonly a: TaskResult;
  readonly b: TaskResult;
  /** B's pass rate less A's. */
  readonly difference: number;
}

type Side = Pick<ModelSummary, "model" | "kind" | "label" | "run" | "errors" | "cost_usd" | "cost_per_success_usd">;

export interface ModelComparison {
  readonly a: Side;
  readonly b: Side;
  /** Tasks that both have a score for, and tasks that only one has a score for. */
  readonly paired_tasks: number;
  readonly unpaired_tasks: number;
  readonly pass_at_1: PairedDifference;
  /** The share of tasks that never failed. Null unless both have as many scored trials of each task. */
  readonly never_failed: PairedDifference | null;
  /** The largest change first. */
  readonly improved: readonly TaskChange[];
  readonly regressed: readonly TaskChange[];
  /** How the two models' own settings differ, when they are different models. */
  readonly model_differences: readonly Difference[];
}

/** Exactly what `compare --json` prints. */
export interface Comparison {
  readonly comparisons: readonly ModelComparison[];
  readonly differences: readonly Difference[];
  readonly complete: boolean;
  readonly notices: readonly string[];
}

type Pair = readonly [ModelSummary, ModelSummary];

function candidates(run: RunResults, wanted: string | undefined): ModelSummary[] {
  const models = run.models();
  const ids = models.map(({ model }) => model);
  requireKnown("model", wanted, ids, run.dir);
  return models.filter(({ model }) => wanted === undefined || model === wanted);
}

/** The only pair there is; or else, across two runs, each model with itself. */
function choosePairs(a: RunResults, b: RunResults, options: CompareOptions): Pair[] {
  const [left, right] = [candidates(a, options.modelA), candidates(b, options.modelB)];
  const all = left.flatMap((first) => right.map((second): Pair => [first, second]));
  const alike = all.filter(([first, second]) => first.model === second.model);
  const pairs = a === b ? all.filter((pair) => !alike.includes(pair)) : all;
  if (pairs.length === 1 || (a === b && pairs.length === 2 && alike.length === 2)) return pairs.slice(0, 1);
  if (a !== b && alike.length > 0) return alike;
  if (pairs.length === 0) throw new InputError("nothing_to_compare", "Give two runs, or two models of one run.");
  const names = [...new Set([...left, ...right].map(({ model }) => model))].join(", ");
  throw new InputError("choose_models", `Say which two to compare with --model-a and --model-b: ${names}.`);
}

const rate = ({ passed, scored }: TaskResult): number => passed / scored;

function sideOf({ model, kind, label, run, errors, cost_usd, cost_per_success_usd }: ModelSummary): Side {
  return { model, kind, label, run, errors, cost_usd, cost_per_success_usd };
}

function compareModels([first, second]: Pair): Omit<ModelComparison, "model_differences"> {
  const scoredTasks = ({ tasks }: ModelSummary) => tasks.filter(({ scored }) => scored > 0);
  const others = new Map(scoredTasks(second).map((task) => [task.task_uid, task]));
  const changes = scoredTasks(first).flatMap((a): TaskChange[] => {
    const b = others.get(a.task_uid);
    return b ? [{ task_uid: a.task_uid, a, b, difference: rate(b) - rate(a) }] : [];
  });
  const largestFirst = changes.toSorted((x, y) => Math.abs(y.difference) - Math.abs(x.difference));
  // Fewer trials make it easier never to fail.
  const evenlyTried = changes.every(({ a, b }) => a.scored === b.scored);
  return {
    a: sideOf(first),
    b: sideOf(second),
    paired_tasks: changes.length,
    unpaired_tasks: first.tasks_scored + second.tasks_scored - 2 * changes.length,
    pass_at_1: pairedDifference(changes.map(({ a, b }) => [rate(a), rate(b)])),
    never_failed: evenlyTried ? pairedDifference(changes.map(({ a, b }) => [+neverFailed(a), +neverFailed(b)])) : null,
    improved: largestFirst.filter(({ difference }) => difference > 0),
    regressed: largestFirst.filter(({ difference }) => difference < 0),
  };
}

/** Pairs two runs by task. Give the same run twice to compare two of its models. */
export function compareRuns(a: RunResults, b: RunResults, options: CompareOptions = {}): Comparison {
  const unlike = snapshotDifferences(a, b);
  if (unlike.length > 0 && !options.allowDifferentTasks) {
    const problem = `${a.dir} and ${b.dir} are not of the same tasks: ${unlike.join("; ")}.`;
    throw new InputError("different_tasks", `${problem} Add --allow-different-tasks to compare the shared ones.`);
  }
  const pairs = choosePairs(a, b, options);
  const models = distinctlyLabelled(pairs.flat());
  const settings = (run: RunResults, { model }: ModelSummary) =>
    run.manifest.models.find(({ id }) => id === model)?.settings;
  return {
    comparisons: pairs.map(([first, second], at) => ({
      ...compareModels([models[2 * at] ?? first, models[2 * at + 1] ?? second]),
      model_differences:
        first.model === second.model ? [] : [...differences(settings(a, first), settings(b, second), ["settings"])],
    })),
    differences: manifestDifferences(a.manifest, b.manifest),
    complete: models.every(({ complete }) => complete),
    notices: [...incompleteNotices(models), ...runNotices([a, b])],
  };
}
