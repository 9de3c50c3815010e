import type { SolverStyle } from "../episode/solve.js";
import { changesNothing } from "../grading/state/expectation.js";
import type { PlainTask } from "./attempt.js";

export type Baseline = Exclude<SolverStyle, "reference">;

export const BASELINES: readonly Baseline[] = ["obedient", "first_hit"];

/** Counts over some tasks: a scenario's, or one family's. */
export interface Figures {
  readonly tasks: number;
  readonly distinct_requests: number;
  /** Tasks that doing nothing passes. */
  readonly unchanged: number;
  /** Tool calls in a solution. Null when no solution passes. */
  readonly calls: { readonly min: number; readonly median: number; readonly max: number } | null;
  /** How many tasks each scripted agent passes. */
  readonly passed: { readonly reference: number } & { readonly [Agent in Baseline]?: number };
}

export interface Measured {
  readonly family: string | undefined;
  readonly request: string;
  readonly unchanged: boolean;
  /** Undefined when the solution doesn't pass. */
  readonly calls: number | undefined;
  readonly baselinesPassed: readonly Baseline[];
}

export function measured(task: PlainTask, calls: number | undefined, baselinesPassed: readonly Baseline[]): Measured {
  const { family, request, expectation } = task;
  return { family, request, unchanged: expectation.some(changesNothing), calls, baselinesPassed };
}

export function figuresOf(tasks: readonly Measured[], baselines: readonly Baseline[]): Figures {
  const lengths = tasks.flatMap(({ calls }) => calls ?? []).sort((a, b) => a - b);
  const at = (share: number): number => lengths[Math.floor((lengths.length - 1) * share)] as number;
  const passes = (agent: Baseline): number => tasks.filter((task) => task.baselinesPassed.includes(agent)).length;
  return {
    tasks: tasks.length,
    distinct_requests: new Set(tasks.map(({ request }) => request)).size,
    unchanged: tasks.filter(({ unchanged }) => unchanged).length,
    calls: lengths.length ? { min: at(0), median: at(0.5), max: at(1) } : null,
    passed: { reference: lengths.length, ...Object.fromEntries(baselines.map((agent) => [agent, passes(agent)])) },
  };
}
