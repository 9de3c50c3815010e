import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { failureInfoOf, RequestFailure } from "./failure.js";

export interface RetryPolicy {
  readonly retries: number;
  readonly maxWaitMs: number;
}

const FIRST_WAIT_MS = 500;

/**
 * Repeats an attempt while its failure is retryable. A rate limit counts as half a retry. Waits have jitter, so that
 * concurrent trials don't all retry at once.
 */
export async function withRetries<T>(attempt: () => Promise<T>, policy: RetryPolicy, signal?: AbortSignal): Promise<T> {
  // All the requests of a run share one signal, which would exceed Node's default limit on listeners.
  if (signal) setMaxListeners(0, signal);
  let retriesUsed = 0;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof RequestFailure) || !failureInfoOf(error.code).retryable) throw error;
      retriesUsed += error.code === "rate_limit" ? 0.5 : 1;
      if (retriesUsed > policy.retries) throw error;
      const waitMs = (error.waitMs ?? FIRST_WAIT_MS * 2 ** failures) * (1 + Math.random() / 4);
      await sleep(Math.min(waitMs, policy.maxWaitMs), undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}
