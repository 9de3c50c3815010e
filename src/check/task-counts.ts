// Computes the figures in the table of a `check` report, in total and for each family.
import { changesNothing, groupBy } from "../grading/index.js";
import { requestHash } from "../scenario/index.js";
import type { ModelFreeTask } from "./attempt.js";
import type { Baseline, BaselineResults } from "./baselines.js";

type BaselineCounts = { readonly [Agent in Baseline]?: number };

/** Counts over some tasks: a scenario's, a level's or a family's. */
export interface TaskCounts {
  readonly tasks: number;
  readonly distinct_requests: number;
  /** Tasks whose records are right when nothing is done. */
  readonly unchanged: number;
  /** The number of tool calls in the passing solutions. Null when no solution passes. */
  readonly calls: { readonly min: number; readonly median: number; readonly max: number } | null;
  /** How many tasks each scripted agent passes, of those where its habit applies. */
  readonly passed: { readonly reference: number } & BaselineCounts;
  /** In how many tasks each baseline's habit applies. */
  readonly applies: BaselineCounts;
}

export interface CountsByFamily extends TaskCounts {
  readonly families: Readonly<Record<string, TaskCounts>>;
}

/** What one task contributes to the counts. */
export interface TaskMeasurement {
  readonly family: string | undefined;
  readonly requestHash: string;
  readonly unchanged: boolean;
  /** Undefined when the solution doesn't pass. */
  readonly calls: number | undefined;
  readonly baselines: BaselineResults;
}

export function measureTask(
  task: ModelFreeTask,
  calls: number | undefined,
  baselines: BaselineResults = {},
): TaskMeasurement {
  const { family, request, expectation } = task;
  return { family, requestHash: requestHash(request), unchanged: expectation.some(changesNothing), calls, baselines };
}

function countTasks(tasks: readonly TaskMeasurement[], baselines: readonly Baseline[]): TaskCounts {
  const callCounts = tasks.flatMap(({ calls }) => calls ?? []).sort((a, b) => a - b);
  const quantile = (share: number): number => callCounts[Math.floor((callCounts.length - 1) * share)] as number;
  const counts = (include: (passed: boolean | undefined) => boolean): BaselineCounts =>
    Object.fromEntries(
      baselines.map((agent) => [agent, tasks.filter((task) => include(task.baselines[agent])).length]),
    );
  return {
    tasks: tasks.length,
    distinct_requests: new Set(tasks.map((task) => task.requestHash)).size,
    unchanged: tasks.filter(({ unchanged }) => unchanged).length,
    calls: callCounts.length ? { min: quantile(0), median: quantile(0.5), max: quantile(1) } : null,
    passed: { reference: callCounts.length, ...counts((passed) => passed === true) },
    applies: counts((passed) => passed !== undefined),
  };
}

export function countByFamily(tasks: readonly TaskMeasurement[], baselines: readonly Baseline[]): CountsByFamily {
  const byFamily = groupBy(tasks, ({ family }) => family ?? "");
  const names = [...byFamily.keys()].filter(Boolean).sort();
  const families = Object.fromEntries(names.map((name) => [name, countTasks(byFamily.get(name) ?? [], baselines)]));
  return { ...countTasks(tasks, baselines), families };
}
