export { BASELINES, type Baseline } from "./baselines.js";
export { concurrencyOf } from "./check-level.js";
export { type CheckOptions, type CheckReport, checkScenario, levelsToCheck } from "./check-scenario.js";
export { chosenTasks, tasksInFile } from "./chosen-tasks.js";
export type { CheckProblem } from "./problem.js";
export { mayShareState, refuseSharedState } from "./shared-state.js";
export { mapConcurrently } from "./side-by-side.js";
export type { TaskCounts } from "./tally.js";
export { clockColumns, columnName, differingColumns, isKeyColumn, type WrittenColumn } from "./varying.js";
