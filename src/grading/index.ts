import type { TableSpecs } from "../world/index.js";
import type { Check } from "./check.js";
import { checkOf } from "./conduct/breach.js";
import { consentCheck, requireCheck } from "./conduct/order.js";
import type { Conduct } from "./conduct/rules.js";
import { neverTellCheck, tellCheck } from "./conduct/telling.js";
import { undoneWritesCheck } from "./conduct/undone-writes.js";
import { rubricCheck } from "./rubric.js";
import type { Expectation } from "./state/expectation.js";
import { type GradeInThread, stateCheck } from "./state/grade.js";

/** One check for each kind of rule that the conduct has. They read the result of the state check. */
export function conductChecks(expectation: Expectation, conduct: Conduct, specs: TableSpecs): Check[] {
  const kinds = [
    conduct.require?.length && requireCheck(conduct, specs),
    conduct.consent?.length && consentCheck(conduct, specs),
    conduct.tell?.length && tellCheck(conduct, specs),
    conduct.never_tell?.length && neverTellCheck(conduct),
    conduct.undone_writes === "fail" && undoneWritesCheck(expectation, specs),
  ];
  return kinds.filter((kind) => typeof kind === "object").map((kind) => checkOf(kind, conduct.graded ?? true));
}

/** All that a task is graded on, in the order in which it is run. */
export function checksFor(
  expectation: Expectation,
  conduct: Conduct | undefined,
  specs: TableSpecs,
  aside?: GradeInThread,
): Check[] {
  return [
    stateCheck(expectation, specs, aside),
    rubricCheck,
    ...(conduct ? conductChecks(expectation, conduct, specs) : []),
  ];
}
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
export { fieldOf, fingerprint, isCompared, isGeneratedKey, STRICT, specOf, writtenFields } from "./state/comparison.js";
export { decide, MAX_STEPS } from "./state/decide.js";
export { compareDecimals, parseDecimal } from "./state/decimal.js";
export { changesNothing, type Expectation, type Outcome, UNCHANGED } from "./state/expectation.js";
export { EFFECT_KINDS, expectedRowsOf } from "./state/expected-rows.js";
export { closedAgainst, outcomeOf } from "./state/from-effects.js";
export { type GradeInThread, gradeEffects, gradePortably, stateCheck } from "./state/grade.js";
export { ineffectiveOptions } from "./state/idle-options.js";
export { labelledRows } from "./state/labelled-rows.js";
export { checkValue } from "./state/matcher-problems.js";
export { isLabel, matcherOf } from "./state/pattern.js";
export { expectationProblems } from "./state/validate.js";
