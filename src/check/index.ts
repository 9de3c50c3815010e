// Implements `afterstate check`, which proves without a model that a scenario's tasks can be solved and that wrong
// outcomes fail. `proofs/` has the proofs that need only one task, and `tools/` tests the tools themselves.
export { BASELINES, type Baseline } from "./baselines.js";
export { type CheckOptions, type CheckReport, checkScenario, levelsToCheck } from "./check-scenario.js";
export { chosenTasks, tasksInFile } from "./chosen-tasks.js";
export { concurrencyOf, mapConcurrently } from "./concurrency.js";
export type { CheckProblem } from "./problem.js";
export {
  clockColumns,
  columnName,
  differingColumns,
  isKeyColumn,
  type WrittenColumn,
} from "./proofs/varying-columns.js";
export { mayShareState, refuseSharedState } from "./shared-state.js";
export type { TaskCounts } from "./task-counts.js";
