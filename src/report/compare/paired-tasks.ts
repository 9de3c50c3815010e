import { neverFailed, type PairedDifference, pairedDifference } from "../../stats/index.js";
import type { TaskResult } from "../summary/summary.js";
import { formatCount } from "../text/numbers.js";

// The browser loads this file too, so it must import nothing that needs Node.

export interface TaskChange {
  readonly task_uid: string;
  readonly a: TaskResult;
  readonly b: TaskResult;
  /** B's pass rate minus A's. */
  readonly difference: number;
}

export interface PairedTasks {
  /** How many tasks have a score on both sides, and how many on only one. */
  readonly paired_tasks: number;
  readonly unpaired_tasks: number;
  readonly pass_at_1: PairedDifference;
  /** The share of tasks that never failed. Null unless both have as many scored trials of each task. */
  readonly never_failed: PairedDifference | null;
  /** The largest change first. */
  readonly improved: readonly TaskChange[];
  readonly regressed: readonly TaskChange[];
}

const rate = ({ passed, scored }: TaskResult): number => passed / scored;

export function pairTasks(first: readonly TaskResult[], second: readonly TaskResult[]): PairedTasks {
  const scoredTasks = (tasks: readonly TaskResult[]) => tasks.filter(({ scored }) => scored > 0);
  const tasksOfA = scoredTasks(first);
  const tasksOfB = new Map(scoredTasks(second).map((task) => [task.task_uid, task]));
  const changes = tasksOfA.flatMap((a): TaskChange[] => {
    const b = tasksOfB.get(a.task_uid);
    return b ? [{ task_uid: a.task_uid, a, b, difference: rate(b) - rate(a) }] : [];
  });
  const largestFirst = changes.toSorted((x, y) => Math.abs(y.difference) - Math.abs(x.difference));
  // With fewer trials it is easier never to fail, so that share is compared only when the counts are equal.
  const sameTrialCounts = changes.every(({ a, b }) => a.scored === b.scored);
  return {
    paired_tasks: changes.length,
    unpaired_tasks: tasksOfA.length + tasksOfB.size - 2 * changes.length,
    pass_at_1: pairedDifference(changes.map(({ a, b }) => [rate(a), rate(b)])),
    never_failed: sameTrialCounts
      ? pairedDifference(changes.map(({ a, b }) => [+neverFailed(a), +neverFailed(b)]))
      : null,
    improved: largestFirst.filter(({ difference }) => difference > 0),
    regressed: largestFirst.filter(({ difference }) => difference < 0),
  };
}

/** What the comparison shows, in a sentence or two. */
export function conclusion(a: string, b: string, { pass_at_1, paired_tasks, unpaired_tasks }: PairedTasks): string {
  if (paired_tasks === 0) return "No task has a score on both sides.";
  const result = pass_at_1.better
    ? `${{ a, b }[pass_at_1.better]} passes more often`
    : "The interval includes zero, so neither is shown to pass more often";
  const leftOut = unpaired_tasks
    ? ` Left out: ${formatCount(unpaired_tasks, "task")} that only one side has a score for.`
    : "";
  return `${result}, on ${formatCount(paired_tasks, "paired task")}.${leftOut}`;
}
