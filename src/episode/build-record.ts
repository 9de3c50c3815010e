// A finished episode, as its client and as its operator see it.
import type { GradingInput, Scenario, Task } from "../scenario/index.js";
import type { ActorUsage } from "./actor-usage.js";
import type { EpisodeState } from "./episode-state.js";
import type { Ending, EpisodeRecord } from "./record.js";
import type { GradeResult } from "./verdict.js";

export function endingOf(input: GradingInput, { verdict, reward, stage, components }: GradeResult): Ending {
  const failed = verdict === "system_error" && input.finishReason !== "reset_error";
  return { verdict, finishReason: failed ? "system_error" : input.finishReason, reward, stage, components };
}

interface Played {
  readonly id: string;
  readonly scenario: Scenario;
  readonly task: Task;
  readonly spend: ActorUsage;
}

/**
 * Unlike the ending, the record keeps why the agent stopped, so that a trial whose judge failed can be graded again.
 * There is no state after a backend has failed to start.
 */
export function recordOf(
  { id, scenario, task, spend }: Played,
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
    usage: spend,
    ...input,
    ...result,
    flags: [...result.flags, ...(state?.reader?.flags ?? []), ...(state?.userFlags ?? [])],
  };
}
