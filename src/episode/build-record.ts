// Builds the two views of a finished episode: the public ending for its client, and the private record for the
// operator.
import type { GradingInput, Scenario, Task } from "../scenario/index.js";
import type { ActorUsage } from "./actor-usage.js";
import type { EpisodeState } from "./episode-state.js";
import type { Ending, EpisodeRecord } from "./record.js";
import type { GradeResult } from "./verdict.js";

export function buildEnding(input: GradingInput, { verdict, reward, stage, components }: GradeResult): Ending {
  const failed = verdict === "system_error" && input.finishReason !== "reset_error";
  return { verdict, finishReason: failed ? "system_error" : input.finishReason, reward, stage, components };
}

interface EpisodeInfo {
  readonly id: string;
  readonly scenario: Scenario;
  readonly task: Task;
  readonly usage: ActorUsage;
}

/**
 * Unlike the ending, the record keeps why the agent stopped, so that a trial whose judge failed can be graded again.
 * `state` is undefined if the backend failed to start.
 */
export function buildRecord(
  { id, scenario, task, usage }: EpisodeInfo,
  state: EpisodeState | undefined,
  input: GradingInput,
  result: GradeResult,
): EpisodeRecord {
  return {
    episodeId: id,
    scenario: scenario.name,
    scenarioHash: scenario.hash,
    taskUid: task.uid,
    tags: task.tags,
    turns: state?.turns ?? 0,
    user: state?.setup.user?.kind ?? "none",
    unmatchedQuestions: state?.unmatchedQuestions ?? 0,
    usage,
    ...input,
    ...result,
    flags: [...result.flags, ...(state?.reader?.flags ?? []), ...(state?.userFlags ?? [])],
  };
}
