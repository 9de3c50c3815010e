export { BASELINES, type Baseline } from "./baselines.js";
export { widthOf } from "./check-level.js";
export { type CheckOptions, type CheckReport, checkScenario, levelsToCheck } from "./check-scenario.js";
export { chosenTasks, tasksInFile } from "./chosen-tasks.js";
export type { Problem } from "./problem.js";
export { mayShareState, refuseSharedState } from "./shared-state.js";
export { sideBySide } from "./side-by-side.js";
export type { Figures } from "./tally.js";
export { clockColumns, columnName, differingColumns, isKeyColumn, type WrittenColumn } from "./varying.js";
