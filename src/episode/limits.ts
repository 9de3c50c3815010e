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
