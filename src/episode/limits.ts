import { isExactNumber, isJsonObject } from "../world/index.js";

/** Limits on one episode. */
export interface EpisodeLimits {
  /** Turns of the agent, unless the task says otherwise. Default: 50. */
  readonly turns: number;
  /** Calls in one batch. Default: 128. */
  readonly batchCalls: number;
  /** How long one tool call may take. Default: 120,000. */
  readonly toolTimeoutMs: number;
  /** A longer tool result is truncated, with a note that says so. Default: 1 MiB. */
  readonly resultBytes: number;
}

export const EPISODE_LIMITS: EpisodeLimits = {
  turns: 50,
  batchCalls: 128,
  toolTimeoutMs: 120_000,
  resultBytes: 2 ** 20,
};

/** A generous estimate of the bytes that a number, a bracket or a separator takes in JSON. */
const OVERHEAD = 8;

/** Estimates a value's length as JSON. It takes no longer for long strings than for short ones. */
export function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length + OVERHEAD;
  if (typeof value !== "object") return OVERHEAD;
  if (isExactNumber(value)) return value.digits.length + OVERHEAD;
  let size = OVERHEAD;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else if (isJsonObject(value)) for (const key in value) size += key.length + sizeOf(value[key]);
  return size;
}

/**
 * The total size of calls, results, effects and messages at which an episode ends. It is far beyond any model's
 * context. Without it the other limits would multiply to gigabytes, which no reply or saved trial could hold.
 */
export function maxEpisodeSize(resultBytes: number): number {
  return 16 * Math.max(resultBytes, EPISODE_LIMITS.resultBytes);
}
