import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors/index.js";
import type { Executor } from "../running/executor.js";
import { decode } from "./messages.js";
import { checkWritable, eraseInvocation, INVOCATIONS_KEY, leaseKey, settlesWithin } from "./redis.js";
import { describeMismatch, type RunRequirements, requirementsSchema } from "./requirements.js";
import { type ConsumerSetup, RunConsumer, sendReply } from "./run-consumer.js";

const POLL_MS = 250;
const LEAVE_TIMEOUT_MS = 3000;

/** How long a stopping worker waits for a silent Redis. Trials in flight are paid for, so they get time for a restart. */
const MAX_SILENCE_MS = { busy: 10_000, idle: 1000 };

/**
 * An invocation is erased once this many polls in a row have found no lease. Redis may be empty after a restart, and a
 * live coordinator renews its lease well within that time.
 */
const MAX_MISSED_LEASES = 20;

export interface WorkerSetup extends ConsumerSetup {
  /** This worker's scenarios, agents and limits, to compare with what a run requires. */
  readonly requirements: RunRequirements;
  /** The most trials in flight, over all runs. */
  readonly concurrency: number;
  /** Makes the executor for a run whose requirements are met. It uses only the scenarios and models that they name. */
  executorFor(requirements: RunRequirements): Executor;
}

interface KnownInvocation {
  /** Undefined for an invocation that this worker has refused or left. */
  consumer?: RunConsumer | undefined;
  /** How many polls in a row have found no lease. */
  misses: number;
}

/** Joins each announced invocation whose requirements it meets, and shares its slots between them. */
export class QueueWorker {
  private readonly invocations = new Map<string, KnownInvocation>();
  private readonly leaving = new Set<Promise<void>>();
  private stopped = false;
  private lastError: string | undefined;

  constructor(private readonly setup: WorkerSetup) {
    void this.pollUntilStopped();
  }

  /** Takes no more trials, lets those in flight finish for up to `graceMs`, and hands back the rest. An outage of Redis ends the wait early. */
  async stop(graceMs: number): Promise<void> {
    this.stopped = true;
    const drained = new AbortController();
    const finished = Promise.all(this.consumers().map((consumer) => consumer.finish()));
    await settlesWithin(graceMs, Promise.race([finished, this.waitForOutage(drained.signal)]));
    drained.abort();
    for (const entry of this.invocations.values()) this.leave(entry);
    await Promise.all(this.leaving);
    this.invocations.clear();
  }

  /** Resolves once Redis has been silent for too long, since no trial can be reported without it. */
  private async waitForOutage(signal: AbortSignal): Promise<void> {
    const { redis, lostAfterMs, warn } = this.setup;
    while (!signal.aborted) {
      const busy = this.consumers().some((consumer) => consumer.busy);
      const limitMs = Math.min(lostAfterMs, busy ? MAX_SILENCE_MS.busy : MAX_SILENCE_MS.idle);
      if (!(await settlesWithin(limitMs, redis.ping()))) {
        if (busy && !signal.aborted)
          warn(`Redis has been silent for ${limitMs / 1000} s, so the trials in flight are dropped.`);
        return;
      }
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  private consumers(): RunConsumer[] {
    return [...this.invocations.values()].flatMap(({ consumer }) => consumer ?? []);
  }

  private async pollUntilStopped(): Promise<void> {
    // A stopping worker keeps polling while it finishes its trials, to notice if their run stops.
    while (!this.stopped || this.invocations.size > 0) {
      await this.poll().catch((error: unknown) => {
        if (!this.stopped && messageOf(error) !== this.lastError) this.setup.warn(messageOf(error));
        this.lastError = messageOf(error);
      });
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  private async poll(): Promise<void> {
    const { redis, concurrency } = this.setup;
    for (const id of new Set([...this.invocations.keys(), ...(await redis.hkeys(INVOCATIONS_KEY))])) {
      const lease = await redis.get(leaseKey(id));
      const entry = this.invocations.get(id);
      // While Redis refuses writes no coordinator can renew its lease, so a lapsed one proves nothing.
      if (!lease && entry?.consumer) await checkWritable(redis);
      if (!entry) {
        if (lease === "open") await this.joinOrRefuse(id);
        else if (!lease && !this.stopped) this.invocations.set(id, { misses: 1 });
      } else if (lease) {
        if (lease !== "open") this.leave(entry);
        // The lease is back, so the coordinator was only late. Forget the invocation, so that the next poll can join
        // it.
        if (entry.misses > 0 && !entry.consumer) this.invocations.delete(id);
        entry.misses = 0;
      } else if (++entry.misses > MAX_MISSED_LEASES) {
        this.leave(entry);
        await Promise.all(this.leaving);
        await eraseInvocation(redis, id);
        this.invocations.delete(id);
      }
    }
    const consumers = this.consumers();
    for (const consumer of consumers) consumer.concurrency = Math.max(1, Math.floor(concurrency / consumers.length));
  }

  private async joinOrRefuse(id: string): Promise<void> {
    const { redis, name: worker, requirements: available, concurrency, executorFor, warn } = this.setup;
    const text = await redis.hget(INVOCATIONS_KEY, id);
    if (text === null || this.stopped || this.consumers().length >= concurrency) return;
    const requirements = decode(requirementsSchema, text);
    const reason = requirements
      ? describeMismatch(requirements, available)
      : "its requirements are unreadable; is the version the same?";
    const share = Math.floor(concurrency / (this.consumers().length + 1));
    const consumer =
      requirements && !reason ? new RunConsumer(this.setup, id, executorFor(requirements), share) : undefined;
    this.invocations.set(id, { consumer, misses: 0 });
    warn(
      reason
        ? `Refused a run (${reason}).`
        : `Joined a run of ${Object.keys(requirements?.scenarios ?? {}).join(", ")}.`,
    );
    await sendReply(redis, id, reason ? { type: "refused", worker, reason } : { type: "joined", worker });
  }

  private leave(entry: KnownInvocation): void {
    const { consumer } = entry;
    if (!consumer) return;
    entry.consumer = undefined;
    const left = settlesWithin(LEAVE_TIMEOUT_MS, consumer.drop())
      .then(() => settlesWithin(LEAVE_TIMEOUT_MS, consumer.close()))
      .then(() => void this.leaving.delete(left));
    this.leaving.add(left);
  }
}
