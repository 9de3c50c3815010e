import type { Actors, RubricResult } from "../actors/actors.js";
import { askJudge } from "../actors/judge.js";
import { StageError } from "../errors/stage-error.js";
import type { Expectation, Outcome } from "../grading/state/expectation.js";
import { gradeEffects } from "../grading/state/grade.js";
import type { Json } from "../world/json.js";
import type { TableSpecs } from "../world/table-spec.js";
import type { Grade, Remains } from "./scenario.js";

const asJson = (outcome: Outcome): Json => ({ ...outcome });

async function judgeOutcomes(
  outcomes: readonly Outcome[],
  reply: string,
  effects: number,
  { judge }: Actors,
): Promise<Grade> {
  if (!judge) throw new StageError("judge", "The task has rubrics, and no judge is configured.");
  const answers = new Map<string, boolean>();
  let best: Grade | undefined;
  for (const outcome of outcomes) {
    const rubrics: RubricResult[] = [];
    for (const question of outcome.rubrics) {
      const holds = answers.get(question) ?? (await askJudge(judge, reply, question));
      answers.set(question, holds);
      rubrics.push({ question, holds });
    }
    const held = rubrics.filter(({ holds }) => holds).length;
    // Each rubric counts as one more expected effect.
    const progress = (effects + held) / (effects + rubrics.length);
    const grade = { passed: held === rubrics.length, findings: [], rubrics, progress, expected: asJson(outcome) };
    if (grade.passed) return grade;
    if (!best || progress > best.progress) best = grade;
  }
  return best as Grade;
}

/** Grades the state, and asks the judge only when the state is right. */
export function gradeRemains(
  { effects, reply }: Remains,
  expectation: Expectation,
  specs: TableSpecs,
  actors: Actors,
): Grade | Promise<Grade> {
  const { matched, closest, findings, progress, undecided } = gradeEffects(effects, expectation, specs);
  if (undecided) {
    throw new StageError(
      "task",
      "The expected rows are too alike to pair. Name every reference, or a field that tells them apart.",
    );
  }
  if (matched.length === 0) return { passed: false, findings, rubrics: [], progress, expected: asJson(closest) };
  const plain = matched.find(({ rubrics }) => rubrics.length === 0);
  if (plain) return { passed: true, findings: [], rubrics: [], progress: 1, expected: asJson(plain) };
  return judgeOutcomes(matched, reply, effects.length, actors);
}
