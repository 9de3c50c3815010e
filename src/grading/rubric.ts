import { type Check, type CheckContext, type CheckResult, PASSED, type RubricResult } from "./check.js";
import type { Outcome } from "./state/expectation.js";

/**
 * Returns the result for the first outcome whose rubrics all hold, or else for the one with the most progress. The
 * judge is asked each question only once.
 */
async function judgeOutcomes(
  outcomes: readonly Outcome[],
  reply: string,
  { earlier, judge }: CheckContext,
): Promise<CheckResult> {
  const answers = new Map<string, boolean>();
  const effectsDue = earlier.due ?? 0;
  let best = { result: PASSED, progress: -1 };
  for (const outcome of outcomes) {
    const rubrics: RubricResult[] = [];
    for (const question of outcome.rubrics) {
      const holds = answers.get(question) ?? (await judge(reply, question));
      answers.set(question, holds);
      rubrics.push({ question, holds });
    }
    // Each rubric counts as one more expected effect.
    const achieved = rubrics.filter(({ holds }) => holds).length;
    const due = rubrics.length;
    const result = { passed: achieved === due, findings: [], achieved, due, rubrics, outcomes: [outcome] };
    if (result.passed) return result;
    const progress = (effectsDue + achieved) / (effectsDue + due);
    if (progress > best.progress) best = { result, progress };
  }
  return best.result;
}

/** Asks the judge about the last reply, but only when the state is right and no matching outcome is free of rubrics. */
export const rubricCheck: Check = {
  id: "rubrics",
  run({ reply }, context) {
    const { passed, outcomes = [] } = context.earlier;
    if (!passed) return PASSED;
    const withoutRubrics = outcomes.find(({ rubrics }) => rubrics.length === 0);
    if (!withoutRubrics) return judgeOutcomes(outcomes, reply, context);
    return withoutRubrics === outcomes[0] ? PASSED : { ...PASSED, outcomes: [withoutRubrics] };
  },
};
