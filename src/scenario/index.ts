export { builtinNames, SCENARIO_FILE_NAMES, scenarioFileOf } from "./builtin.js";
export { FROZEN_SPLITS, LevelCatalog, requestHash } from "./catalog.js";
export { scenarioFiles } from "./folder-hash.js";
export { FolderScenario, judgeOf } from "./folder-scenario.js";
export type { FolderTask } from "./folder-task.js";
export { type FrozenFile, frozenFileIn, readFrozen } from "./frozen-file.js";
export { placeOf } from "./import-module.js";
export { loadScenario, loadWithTasks } from "./load.js";
export { unseenWrites } from "./no-change.js";
export { DOCUMENT_CODE } from "./policy/library.js";
export type { TaskPolicy } from "./policy/policy.js";
export { FROM_LEVEL, type Language, localized, type Rule } from "./policy/rules.js";
export { searchWords } from "./policy/search-index.js";
export { READ_TOOL, SEARCH_TOOL } from "./policy/tools.js";
export { checkConductTools } from "./read-conduct.js";
export {
  CATALOG_SPLITS,
  type Catalog,
  type CatalogSplit,
  type EpisodeRules,
  type EpisodeSetup,
  type Grade,
  type GradingInput,
  type OpenOptions,
  type Scenario,
  SPLITS,
  type Split,
  type Task,
} from "./scenario.js";
export { scenarioFileSchema } from "./scenario-file.js";
export {
  type ChosenTask,
  checkIndex,
  distinctSplits,
  familiesOf,
  findTask,
  finiteUids,
  levelsOf,
  selectTask,
  splitOf,
  type TaskChoice,
  type TaskScope,
  type TaskSource,
  tasksInScope,
  uidsOf,
} from "./select-task.js";
export { readJsonLines } from "./sheets/sheet.js";
export { type BothSides, LOST_RESULT, RefusedCall, type SolverAgent, type Variation } from "./solver.js";
export { allTables, baseState } from "./state.js";
export { DEFAULT_TURN_POLICY, type TurnPolicy, takesVerbatim } from "./turn-policy.js";
export { type CallStep, playSteps, type SolutionStep } from "./written-solution.js";
