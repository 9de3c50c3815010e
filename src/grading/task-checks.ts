import type { TableSpecs } from "../world/index.js";
import type { Check } from "./check.js";
import { checkOf } from "./conduct/conduct-check.js";
import { consentCheck, requireCheck } from "./conduct/order.js";
import type { Conduct } from "./conduct/rules.js";
import { neverTellCheck, tellCheck } from "./conduct/telling.js";
import { undoneWritesCheck } from "./conduct/undone-writes.js";
import { rubricCheck } from "./rubric.js";
import type { Expectation } from "./state/expectation.js";
import { type GradeInThread, stateCheck } from "./state/grade.js";

/** Returns one check for each kind of conduct rule in use. They read the state check's result, so they run after it. */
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

/** Returns every check that a task is graded on, in the order in which they run. */
export function checksFor(
  expectation: Expectation,
  conduct: Conduct | undefined,
  specs: TableSpecs,
  gradeInThread?: GradeInThread,
): Check[] {
  return [
    stateCheck(expectation, specs, gradeInThread),
    rubricCheck,
    ...(conduct ? conductChecks(expectation, conduct, specs) : []),
  ];
}
