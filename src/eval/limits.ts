// The limits on episodes that `eval`, the library and the server share.
import { z } from "zod";
import { EPISODE_LIMITS, type EpisodeLimits } from "../episode/index.js";

export const integerLimit = (fallback: number, description: string) =>
  z.int().min(1).default(fallback).describe(description);

/** A limit in seconds. It has a maximum because Node's timers overflow after about 24 days. */
export const secondsLimit = (fallback: number, description: string) =>
  z.number().positive().max(2_000_000).default(fallback).describe(description);

/** The keys of a config's `limits` that apply without a server too. */
export const playLimitsSchema = z.strictObject({
  batch_calls: integerLimit(EPISODE_LIMITS.batchCalls, "Calls in a batch."),
  process_episodes: integerLimit(64, "Running episodes that hold child processes."),
  turns: integerLimit(EPISODE_LIMITS.turns, "The agent's turns, unless the task says otherwise."),
  tool_seconds: secondsLimit(EPISODE_LIMITS.toolTimeoutMs / 1000, "How long a tool call may take."),
  result_bytes: integerLimit(EPISODE_LIMITS.resultBytes, "Bytes in a tool's result."),
});

export type PlayLimits = z.output<typeof playLimitsSchema>;

/** Picks the limits on episodes from a config's `limits`, and fills in the defaults. */
export const playLimitsOf = (limits: Partial<PlayLimits> = {}): PlayLimits => playLimitsSchema.strip().parse(limits);

export function episodeLimits(limits: PlayLimits): EpisodeLimits {
  return {
    turns: limits.turns,
    batchCalls: limits.batch_calls,
    toolTimeoutMs: limits.tool_seconds * 1000,
    resultBytes: limits.result_bytes,
  };
}
