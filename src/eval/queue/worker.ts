import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors/index.js";
import type { Executor } from "../running/executor.js";
import { decode } from "./messages.js";
import { atMost, checkWritable, erase, INVOCATIONS_KEY, leaseKey } from "./redis.js";
import { mismatch, type RunRequirements, requirementsSchema } from "./requirements.js";
import { type ConsumerSetup, RunConsumer, tell } from "./run-consumer.js";

const LOOK_MS = 250;
const LEAVING_MS = 3000;

/** How long a stopping worker waits for a silent Redis. Trials in flight are paid for, so they get time for a restart. */
const MAX_SILENCE_MS = { busy: 10_000, idle: 1000 };

/** After a restart Redis may be empty. A live coordinator has announced its invocation again within so many looks. */
const MAX_MISSES = 20;

export interface WorkerSetup extends ConsumerSetup {
  /** All that this worker has. */
  readonly requirements: RunRequirements;
  /** Trials in flight, over all runs. */
  readonly concurrency: number;
  /** Plays a run whose requirements are met, with nothing that those leave out. */
  executorFor(requirements: RunRequirements): Executor;
}

interface Known {
  /** Undefined for an invocation that was refused, or is stopping. */
  consumer?: RunConsumer | undefined;
  misses: number;
}

/** Joins each announced invocation whose requirements it meets, and shares its slots between them. */
export class QueueWorker {
  private readonly known = new Map<string, Known>();
  private readonly leaving = new Set<Promise<void>>();
  private stopped = false;
  private complaint: string | undefined;

  constructor(private readonly setup: WorkerSetup) {
    void this.watch();
  }

  /** Takes no more trials, lets those in flight finish for up to `graceMs`, and hands back the rest. An outage of Redis ends the wait early. */
  async stop(graceMs: number): Promise<void> {
    this.stopped = true;
    const drained = new AbortController();
    const finished = Promise.all(this.consumers().map((consumer) => consumer.finish()));
    await atMost(graceMs, Promise.race([finished, this.waitForOutage(drained.signal)]));
    drained.abort();
    for (const entry of this.known.values()) this.leave(entry);
    await Promise.all(this.leaving);
    this.known.clear();
  }

  /** Resolves once Redis has been silent for too long, since no trial can be reported without it. */
  private async waitForOutage(signal: AbortSignal): Promise<void> {
    const { redis, lostAfterMs, warn } = this.setup;
    while (!signal.aborted) {
      const busy = this.consumers().some((consumer) => consumer.busy);
      const limitMs = Math.min(lostAfterMs, busy ? MAX_SILENCE_MS.busy : MAX_SILENCE_MS.idle);
      if (!(await atMost(limitMs, redis.ping()))) {
        if (busy && !signal.aborted)
          warn(`Redis has been silent for ${limitMs / 1000} s, so the trials in flight are dropped.`);
        return;
      }
      await sleep(LOOK_MS, undefined, { ref: false });
    }
  }

  private consumers(): RunConsumer[] {
    return [...this.known.values()].flatMap(({ consumer }) => consumer ?? []);
  }

  private async watch(): Promise<void> {
    // While it finishes its trials, a stopping worker must still hear that their run has stopped.
    while (!this.stopped || this.known.size > 0) {
      await this.look().catch((error: unknown) => {
        if (!this.stopped && messageOf(error) !== this.complaint) this.setup.warn(messageOf(error));
        this.complaint = messageOf(error);
      });
      await sleep(LOOK_MS, undefined, { ref: false });
    }
  }

  private async look(): Promise<void> {
    const { redis, concurrency } = this.setup;
    for (const id of new Set([...this.known.keys(), ...(await redis.hkeys(INVOCATIONS_KEY))])) {
      const lease = await redis.get(leaseKey(id));
      const entry = this.known.get(id);
      // While Redis refuses writes no coordinator can renew its lease, so a lapsed one proves nothing.
      if (!lease && entry?.consumer) await checkWritable(redis);
      if (!entry) {
        if (lease === "open") await this.consider(id);
        else if (!lease && !this.stopped) this.known.set(id, { misses: 1 });
      } else if (lease) {
        if (lease !== "open") this.leave(entry);
        // Its coordinator was only late.
        if (entry.misses > 0 && !entry.consumer) this.known.delete(id);
        entry.misses = 0;
      } else if (++entry.misses > MAX_MISSES) {
        this.leave(entry);
        await Promise.all(this.leaving);
        await erase(redis, id);
        this.known.delete(id);
      }
    }
    const consumers = this.consumers();
    for (const consumer of consumers) consumer.concurrency = Math.max(1, Math.floor(concurrency / consumers.length));
  }

  private async consider(id: string): Promise<void> {
    const { redis, name: worker, requirements: own, concurrency, executorFor, warn } = this.setup;
    const text = await redis.hget(INVOCATIONS_KEY, id);
    if (text === null || this.stopped || this.consumers().length >= concurrency) return;
    const requirements = decode(requirementsSchema, text);
    const reason = requirements
      ? mismatch(requirements, own)
      : "its requirements are unreadable; is the version the same?";
    const share = Math.floor(concurrency / (this.consumers().length + 1));
    const consumer =
      requirements && !reason ? new RunConsumer(this.setup, id, executorFor(requirements), share) : undefined;
    this.known.set(id, { consumer, misses: 0 });
    warn(
      reason
        ? `Refused a run (${reason}).`
        : `Joined a run of ${Object.keys(requirements?.scenarios ?? {}).join(", ")}.`,
    );
    await tell(redis, id, reason ? { type: "refused", worker, reason } : { type: "joined", worker });
  }

  private leave(entry: Known): void {
    const { consumer } = entry;
    if (!consumer) return;
    entry.consumer = undefined;
    const left = atMost(LEAVING_MS, consumer.drop())
      .then(() => atMost(LEAVING_MS, consumer.close()))
      .then(() => void this.leaving.delete(left));
    this.leaving.add(left);
  }
}
