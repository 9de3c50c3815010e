// Defines the `Scenario` interface, which episodes, runs and the server use, and loads a scenario folder as one. This
// folder also holds the API that scenario authors write against: `authoring.ts` and `kit/`.
export { scenarioFiles } from "./folder/folder-hash.js";
export { FolderScenario, judgeOf } from "./folder/folder-scenario.js";
export { placeInScenarioCode } from "./folder/import-module.js";
export { builtinNames, SCENARIO_FILE_NAMES, scenarioFileOf } from "./folder/locate.js";
export { explainUnseenWrites } from "./folder/unseen-writes.js";
export { type FrozenFile, frozenFilePath, readFrozen } from "./format/frozen-file.js";
export { scenarioFileSchema } from "./format/scenario-file.js";
export { loadScenario, loadWithDrafts } from "./load.js";
export { DOCUMENT_CODE } from "./policy/library.js";
export type { TaskPolicy } from "./policy/policy.js";
export { FEATURE_MIN_LEVEL, type Language, localize, type Rule } from "./policy/rules.js";
export { searchWords } from "./policy/search-index.js";
export { READ_TOOL, SEARCH_TOOL } from "./policy/tools.js";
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
export {
  type ChosenTask,
  checkIndex,
  distinctSplits,
  familiesOf,
  findTask,
  finiteUids,
  levelsOf,
  type NamedCatalog,
  resolveSplit,
  selectTask,
  type TaskChoice,
  type TaskScope,
  tasksInScope,
  uidsOf,
} from "./select-task.js";
export { readJsonLines } from "./sheets/sheet.js";
export {
  LOST_RESULT_LOOKUP,
  type RecordedCallPlayer,
  RefusedCall,
  type SolverAgent,
  type Variation,
} from "./solver.js";
export { FROZEN_SPLITS, LevelCatalog, requestHash } from "./tasks/catalog.js";
export type { FolderTask } from "./tasks/folder-task.js";
export { checkConductTools } from "./tasks/read-conduct.js";
export { allTables, baseState } from "./tasks/state.js";
export { type CallStep, playSteps, type SolutionStep } from "./tasks/written-solution.js";
export { DEFAULT_TURN_POLICY, type TurnPolicy, usesVerbatimArguments } from "./turn-policy.js";
