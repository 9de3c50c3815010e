import { changesNothing, groupBy } from "../grading/index.js";
import { requestHash } from "../scenario/index.js";
import type { PlainTask } from "./attempt.js";
import type { Baseline, BaselineResults } from "./baselines.js";

type BaselineCounts = { readonly [Agent in Baseline]?: number };

/** Counts over some tasks: a scenario's, a level's or a family's. */
export interface TaskCounts {
  readonly tasks: number;
  readonly distinct_requests: number;
  /** Tasks whose records are right when nothing is done. */
  readonly unchanged: number;
  /** Tool calls in a solution. Null when no solution passes. */
  readonly calls: { readonly min: number; readonly median: number; readonly max: number } | null;
  /** How many tasks each scripted agent passes, of those where its habit applies. */
  readonly passed: { readonly reference: number } & BaselineCounts;
  /** In how many tasks each baseline's habit applies. */
  readonly applies: BaselineCounts;
}

export interface FiguresByFamily extends TaskCounts {
  readonly families: Readonly<Record<string, TaskCounts>>;
}

export interface Measured {
  readonly family: string | undefined;
  readonly requestHash: string;
  readonly unchanged: boolean;
  /** Undefined when the solution doesn't pass. */
  readonly calls: number | undefined;
  readonly baselines: BaselineResults;
}

export function measured(task: PlainTask, calls: number | undefined, baselines: BaselineResults = {}): Measured {
  const { family, request, expectation } = task;
  return { family, requestHash: requestHash(request), unchanged: expectation.some(changesNothing), calls, baselines };
}

function figuresOf(tasks: readonly Measured[], baselines: readonly Baseline[]): TaskCounts {
  const lengths = tasks.flatMap(({ calls }) => calls ?? []).sort((a, b) => a - b);
  const at = (share: number): number => lengths[Math.floor((lengths.length - 1) * share)] as number;
  const counts = (counted: (passed: boolean | undefined) => boolean): BaselineCounts =>
    Object.fromEntries(
      baselines.map((agent) => [agent, tasks.filter((task) => counted(task.baselines[agent])).length]),
    );
  return {
    tasks: tasks.length,
    distinct_requests: new Set(tasks.map((task) => task.requestHash)).size,
    unchanged: tasks.filter(({ unchanged }) => unchanged).length,
    calls: lengths.length ? { min: at(0), median: at(0.5), max: at(1) } : null,
    passed: { reference: lengths.length, ...counts((passed) => passed === true) },
    applies: counts((passed) => passed !== undefined),
  };
}

export function figuresByFamily(tasks: readonly Measured[], baselines: readonly Baseline[]): FiguresByFamily {
  const byFamily = groupBy(tasks, ({ family }) => family ?? "");
  const names = [...byFamily.keys()].filter(Boolean).sort();
  const families = Object.fromEntries(names.map((name) => [name, figuresOf(byFamily.get(name) ?? [], baselines)]));
  return { ...figuresOf(tasks, baselines), families };
}
