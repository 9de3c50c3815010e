export { BASELINES, type Baseline } from "./baselines.js";
export { concurrencyOf } from "./check-level.js";
export { type CheckOptions, type CheckReport, checkScenario, levelsToCheck } from "./check-scenario.js";
export { chosenTasks, tasksInFile } from "./chosen-tasks.js";
export { mapConcurrently } from "./concurrency.js";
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
