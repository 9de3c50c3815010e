import { neverFailed, passRates, type TaskScore } from "../../stats/index.js";
import type { ModelSummary, TaskContrast } from "./summary.js";

function passRateSpread(scores: readonly TaskScore[]): number {
  const rates = passRates(scores);
  return Math.max(...rates) - Math.min(...rates);
}

/** Finds the tasks on which the models' pass rates differ, and those that all of them always pass or always fail. */
export function contrastTasks(models: readonly ModelSummary[]): TaskContrast {
  // `reference` and `idle` differ from everyone on nearly every task, which would drown the models' own differences.
  const unscripted = models.filter(({ kind }) => kind !== "scripted");
  const among = unscripted.length > 0 ? unscripted : models;
  const byTask = new Map<string, TaskScore[]>();
  for (const { task_uid, planned, scored, passed } of among.flatMap(({ tasks }) => tasks)) {
    if (scored > 0) byTask.set(task_uid, [...(byTask.get(task_uid) ?? []), { planned, scored, passed }]);
  }
  const shared = [...byTask].filter(([, scores]) => scores.length === among.length);
  const tasksWhereAll = (matches: (score: TaskScore) => boolean): string[] =>
    shared.filter(([, scores]) => scores.every(matches)).map(([uid]) => uid);
  return {
    among: among.map(({ label }) => label),
    telling: shared
      .filter(([, scores]) => passRateSpread(scores) > 0)
      .sort(([, a], [, b]) => passRateSpread(b) - passRateSpread(a))
      .map(([task_uid, scores]) => ({ task_uid, scores })),
    always_passed: tasksWhereAll(neverFailed),
    never_passed: tasksWhereAll(({ passed }) => passed === 0),
  };
}
