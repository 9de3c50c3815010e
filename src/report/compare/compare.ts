import { InputError } from "../../errors/index.js";
import { type Difference, jsonDifferences, manifestDifferences } from "../../runs/index.js";
import { requireKnown } from "../choose-trial.js";
import type { RunResults } from "../run-results.js";
import { modelNotices, taskDifferences } from "../summary/notices.js";
import { runNotices, withDistinctLabels } from "../summary/summarise.js";
import type { ModelSummary } from "../summary/summary.js";
import { type Gate, type GateOptions, gateOf } from "./gate.js";
import { type PairedTasks, pairTasks } from "./paired-tasks.js";
import { type PromptDifference, promptDifferences } from "./prompt-differences.js";

export interface CompareOptions extends GateOptions {
  readonly modelA?: string | undefined;
  readonly modelB?: string | undefined;
  /** Compare the shared tasks of runs whose task lists or scenario contents differ. Default: false. */
  readonly allowDifferentTasks?: boolean | undefined;
}

type Side = Pick<ModelSummary, "model" | "kind" | "label" | "run" | "errors" | "cost_usd" | "cost_per_success_usd">;

export interface ModelComparison extends PairedTasks {
  readonly a: Side;
  readonly b: Side;
  /** How the two models' own settings differ, when they are different models. */
  readonly model_differences: readonly Difference[];
  readonly prompt_differences: readonly PromptDifference[];
  /** Every planned trial of both has a pass or fail. */
  readonly complete: boolean;
}

/** Exactly what `compare --json` prints. */
export interface Comparison {
  readonly comparisons: readonly ModelComparison[];
  readonly differences: readonly Difference[];
  readonly complete: boolean;
  /** Null unless a gate was asked for. */
  readonly gate: Gate | null;
  readonly notices: readonly string[];
}

type Pair = readonly [ModelSummary, ModelSummary];

function candidateModels(run: RunResults, requested: string | undefined): ModelSummary[] {
  const models = run.models();
  const ids = models.map(({ model }) => model);
  requireKnown("model", requested, ids, run.dir);
  return models.filter(({ model }) => requested === undefined || model === requested);
}

/** Chooses what to compare: the only possible pair, or else, across two runs, each model with itself. */
function choosePairs(a: RunResults, b: RunResults, options: CompareOptions): Pair[] {
  const [left, right] = [candidateModels(a, options.modelA), candidateModels(b, options.modelB)];
  const all = left.flatMap((first) => right.map((second): Pair => [first, second]));
  const sameModel = all.filter(([first, second]) => first.model === second.model);
  const pairs = a === b ? all.filter((pair) => !sameModel.includes(pair)) : all;
  if (pairs.length === 1 || (a === b && pairs.length === 2 && sameModel.length === 2)) return pairs.slice(0, 1);
  if (a !== b && sameModel.length > 0) return sameModel;
  if (pairs.length === 0) throw new InputError("nothing_to_compare", "Give two runs, or two models of one run.");
  const names = [...new Set([...left, ...right].map(({ model }) => model))].join(", ");
  throw new InputError("choose_models", `Say which two to compare with --model-a and --model-b: ${names}.`);
}

function sideOf({ model, kind, label, run, errors, cost_usd, cost_per_success_usd }: ModelSummary): Side {
  return { model, kind, label, run, errors, cost_usd, cost_per_success_usd };
}

function compareModels([first, second]: Pair): Omit<ModelComparison, "model_differences" | "prompt_differences"> {
  const complete = first.complete && second.complete;
  return { a: sideOf(first), b: sideOf(second), ...pairTasks(first.tasks, second.tasks), complete };
}

/** Pairs two runs by task. Give the same run twice to compare two of its models. */
export function compareRuns(a: RunResults, b: RunResults, options: CompareOptions = {}): Comparison {
  const taskMismatches = taskDifferences(a, b);
  if (taskMismatches.length > 0 && !options.allowDifferentTasks) {
    const problem = `${a.dir} and ${b.dir} are not of the same tasks: ${taskMismatches.join("; ")}.`;
    throw new InputError("different_tasks", `${problem} Add --allow-different-tasks to compare the shared ones.`);
  }
  const pairs = choosePairs(a, b, options);
  const models = withDistinctLabels(pairs.flat());
  const settings = (run: RunResults, { model }: ModelSummary) =>
    run.manifest.models.find(({ id }) => id === model)?.settings;
  const comparisons = pairs.map(([first, second], at) => ({
    ...compareModels([models[2 * at] ?? first, models[2 * at + 1] ?? second]),
    model_differences:
      first.model === second.model ? [] : [...jsonDifferences(settings(a, first), settings(b, second), ["settings"])],
    prompt_differences: promptDifferences([a, first.model], [b, second.model]),
  }));
  const chosen = a === b || (options.modelA ?? options.modelB) !== undefined;
  const unpaired = (chosen ? [] : a.manifest.models)
    .filter(({ id, kind }) => kind !== "scripted" && !pairs.some(([{ model }]) => model === id))
    .map(({ id }) => id);
  return {
    comparisons,
    differences: manifestDifferences(a.manifest, b.manifest),
    complete: models.every(({ complete }) => complete),
    gate: gateOf(comparisons, unpaired, options),
    notices: [...modelNotices(models), ...runNotices([a, b])],
  };
}
