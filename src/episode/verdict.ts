import type { Actors } from "../actors/index.js";
import { asStageError, type StageError } from "../errors/index.js";
import { crashedOrTimedOut } from "../events/index.js";
import { ModelError } from "../models/index.js";
import type { Grade, GradingInput, Scenario, Task } from "../scenario/index.js";
import type { Components, EpisodeRecord } from "./record.js";

export type RewardKind = "binary" | "progress";

export interface RewardOptions {
  /** With `progress`, a failed episode gets partial credit. Default: `binary`. */
  readonly reward?: RewardKind | undefined;
  /** Whether the ending includes the parts of the reward. Default: false. */
  readonly components?: boolean | undefined;
}

/** The part of a record that grading decides. */
export type GradeResult = Pick<
  EpisodeRecord,
  | "verdict"
  | "reward"
  | "stage"
  | "error"
  | "fatal"
  | "findings"
  | "rubrics"
  | "expected"
  | "flags"
  | "detail"
  | "components"
  | "rewardParts"
  | "native"
> &
  Partial<Pick<EpisodeRecord, "effects">>;

function isFatal(error: unknown): boolean {
  if (error instanceof ModelError) return error.kind === "fatal";
  return error instanceof Error && isFatal(error.cause);
}

export function failureResult(failure: StageError): GradeResult {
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
    rewardParts: undefined,
    native: undefined,
  };
}

function componentsOf({ passed, stateRight = passed, findings, progress, components }: Grade): Components {
  const counts = { missing: 0, wrong: 0, extra: 0, conduct: 0 };
  for (const { kind } of findings) counts[kind]++;
  const { conduct, ...effects } = counts;
  return { state: Number(stateRight), conduct: Number(conduct === 0), progress, ...effects, ...components };
}

/** Grades what an episode left, now or from a saved trial. Never throws: a failure to grade is a `system_error`. */
export async function gradeEpisode(
  scenario: Scenario,
  task: Task,
  gradingInput: GradingInput,
  actors: Actors,
  options: RewardOptions = {},
): Promise<GradeResult> {
  try {
    const grade = await scenario.grade(task, gradingInput, actors);
    const { progress, findings, rubrics, expected, flags = [], detail, native, effects } = grade;
    // An agent that crashed or timed out made no decision, so it fails even where leaving the records alone was right.
    // It gets no partial credit either, or it would earn more for part of the work than for all of it.
    const crashed = crashedOrTimedOut(gradingInput.finishReason);
    const passed = grade.passed && !crashed;
    const reward = passed ? 1 : options.reward === "progress" && !crashed ? progress : 0;
    const components = options.components ? componentsOf(grade) : undefined;
    const explained = { findings, rubrics, expected, flags, detail, rewardParts: grade.components, native };
    return { verdict: passed ? "pass" : "fail", reward, components, ...explained, ...(effects && { effects }) };
  } catch (error) {
    return failureResult(asStageError("task", error));
  }
}
