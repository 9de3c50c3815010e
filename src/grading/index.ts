// Grades a finished episode with a list of checks: the state against the task's expectation, then the rubrics, then the
// conduct rules. It does no I/O. task-checks.ts builds the list, and state/grade.ts explains the state check.
export { type CheckContext, type CheckedEpisode, progressOf, type RubricResult, runChecks } from "./check.js";
export { guardOf, isCall } from "./conduct/calls.js";
export {
  type CallPattern,
  type Conduct,
  type ConsentRule,
  choicesOf,
  type Guarded,
  labelFieldOf,
  type NeverTellRule,
  needsCallEffects,
  patternsOf,
  type RequireRule,
  secretOf,
  type TellRule,
} from "./conduct/rules.js";
export {
  CONDUCT_CHECKS,
  type ConductCheckId,
  type ConductFinding,
  type Finding,
  isStateFinding,
  type StateFinding,
} from "./finding.js";
export { groupBy } from "./group-by.js";
export { changesOf } from "./state/changes.js";
export {
  changesNothing,
  EFFECT_KINDS,
  type Expectation,
  expectedRowsOf,
  type Outcome,
  UNCHANGED,
} from "./state/expectation.js";
export {
  fieldOf,
  fingerprint,
  isCompared,
  isGeneratedKey,
  STRICT,
  specOf,
  writtenFields,
} from "./state/fields/comparison.js";
export { compareDecimals, parseDecimal } from "./state/fields/decimal.js";
export { isLabel, matcherOf } from "./state/fields/pattern.js";
export { expectNullInUnsetFields, outcomeOf } from "./state/from-effects.js";
export { type GradeInThread, gradeEffects, gradePortably, stateCheck } from "./state/grade.js";
export { labelledRows } from "./state/labelled-rows.js";
export { decide, MAX_SEARCH_STEPS } from "./state/pairing/decide.js";
export { expectationProblems } from "./state/validation/expectation-problems.js";
export { ineffectiveOptions } from "./state/validation/ineffective-options.js";
export { checkMatchers } from "./state/validation/matcher-problems.js";
export { checksFor, conductChecks } from "./task-checks.js";
