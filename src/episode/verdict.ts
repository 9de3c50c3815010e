import type { Actors } from "../actors/actors.js";
import { blame, type StageError } from "../errors/stage-error.js";
import { ModelError } from "../models/model-error.js";
import type { Remains, Scenario, Task } from "../scenario/scenario.js";
import type { EpisodeRecord } from "./record.js";

export type RewardKind = "binary" | "progress";

/** The part of a record that grading decides. */
export type Ruling = Pick<
  EpisodeRecord,
  "verdict" | "reward" | "stage" | "error" | "fatal" | "findings" | "rubrics" | "expected" | "flags" | "detail"
>;

function isFatal(error: unknown): boolean {
  if (error instanceof ModelError) return error.kind === "fatal";
  return error instanceof Error && isFatal(error.cause);
}

export function failureRuling(failure: StageError): Ruling {
  const { stage, message: error } = failure;
  const fatal = isFatal(failure);
  return {
    verdict: "system_error",
    reward: 0,
    stage,
    error,
    fatal,
    findings: [],
    rubrics: [],
    expected: null,
    flags: [],
  };
}

/** Grades what an episode left, now or from a saved trial. Never throws: a failure to grade is a `system_error`. */
export async function rule(
  scenario: Scenario,
  task: Task,
  remains: Remains,
  actors: Actors,
  reward: RewardKind = "binary",
): Promise<Ruling> {
  try {
    const {
      passed,
      progress,
      findings,
      rubrics,
      expected,
      flags = [],
      detail,
    } = await scenario.grade(task, remains, actors);
    const earned = passed ? 1 : reward === "progress" ? progress : 0;
    return { verdict: passed ? "pass" : "fail", reward: earned, findings, rubrics, expected, flags, detail };
  } catch (error) {
    return failureRuling(blame("task", error));
  }
}
