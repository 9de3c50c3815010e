import { isExactNumber, isJsonObject } from "../world/index.js";

/** Limits on one episode. */
export interface EpisodeLimits {
  /** Turns of the agent, unless the task says otherwise. Default: 50. */
  readonly turns: number;
  /** Calls in one batch. Default: 128. */
  readonly batchCalls: number;
  /** Default: 120,000. */
  readonly toolTimeoutMs: number;
  /** A longer tool result is cut, with a mark. Default: 1 MiB. */
  readonly resultBytes: number;
}

export const EPISODE_LIMITS: EpisodeLimits = {
  turns: 50,
  batchCalls: 128,
  toolTimeoutMs: 120_000,
  resultBytes: 2 ** 20,
};

/** What a number, a bracket or a separator takes in JSON, at a generous guess. */
const OVERHEAD = 8;

/** Roughly the length of a value as JSON, at no cost for the length of its texts. */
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
 * The size of calls, results, effects and messages at which an episode ends, far past any model's context. The other
 * limits multiply to gigabytes, which no reply and no trial line could hold.
 */
export function largestEpisode(resultBytes: number): number {
  return 16 * Math.max(resultBytes, EPISODE_LIMITS.resultBytes);
}
