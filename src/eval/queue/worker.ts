import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors/stage-error.js";
import type { Executor } from "../executor.js";
import { decode } from "./messages.js";
import { atMost, checkWritable, leaseKey, SITTINGS_KEY } from "./redis.js";
import { Shift, type ShiftSetup, tell } from "./shift.js";
import { erase } from "./sitting-queue.js";
import { mismatch, type Terms, termsSchema } from "./terms.js";

const LOOK_MS = 250;
const LEAVING_MS = 3000;

/** After a restart Redis may be empty. A live coordinator has announced its sitting again within so many looks. */
const MOST_MISSES = 20;

export interface WorkerSetup extends ShiftSetup {
  /** All that this worker has. */
  readonly terms: Terms;
  /** Trials in flight, over all runs. */
  readonly concurrency: number;
  /** Plays a run whose terms are met, with nothing that those leave out. */
  executorFor(terms: Terms): Executor;
}

interface Known {
  /** Undefined for a sitting that was refused, or is stopping. */
  shift?: Shift | undefined;
  misses: number;
}

/** Joins each announced sitting whose terms it meets, and shares its slots between them. */
export class QueueWorker {
  private readonly known = new Map<string, Known>();
  private readonly leaving = new Set<Promise<void>>();
  private stopped = false;
  private complaint: string | undefined;

  constructor(private readonly setup: WorkerSetup) {
    void this.watch();
  }

  /** Takes no more trials, lets those in flight finish for up to `graceMs`, and hands back the rest. */
  async stop(graceMs: number): Promise<void> {
    this.stopped = true;
    await atMost(graceMs, Promise.all(this.shifts().map((shift) => shift.finish())));
    for (const entry of this.known.values()) this.leave(entry);
    await Promise.all(this.leaving);
    this.known.clear();
  }

  private shifts(): Shift[] {
    return [...this.known.values()].flatMap(({ shift }) => shift ?? []);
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
    for (const id of new Set([...this.known.keys(), ...(await redis.hkeys(SITTINGS_KEY))])) {
      const lease = await redis.get(leaseKey(id));
      const entry = this.known.get(id);
      // While Redis refuses writes no coordinator can renew its lease, so a lapsed one proves nothing.
      if (!lease && entry?.shift) await checkWritable(redis);
      if (!entry) {
        if (lease === "open") await this.consider(id);
        else if (!lease && !this.stopped) this.known.set(id, { misses: 1 });
      } else if (lease) {
        if (lease !== "open") this.leave(entry);
        // Its coordinator was only late.
        if (entry.misses > 0 && !entry.shift) this.known.delete(id);
        entry.misses = 0;
      } else if (++entry.misses > MOST_MISSES) {
        this.leave(entry);
        await Promise.all(this.leaving);
        await erase(redis, id);
        this.known.delete(id);
      }
    }
    const shifts = this.shifts();
    for (const shift of shifts) shift.concurrency = Math.max(1, Math.floor(concurrency / shifts.length));
  }

  private async consider(id: string): Promise<void> {
    const { redis, name: worker, terms: own, concurrency, executorFor, warn } = this.setup;
    const text = await redis.hget(SITTINGS_KEY, id);
    if (text === null || this.stopped || this.shifts().length >= concurrency) return;
    const terms = decode(termsSchema, text);
    const reason = terms ? mismatch(terms, own) : "its terms are unreadable; is the version the same?";
    const share = Math.floor(concurrency / (this.shifts().length + 1));
    const shift = terms && !reason ? new Shift(this.setup, id, executorFor(terms), share) : undefined;
    this.known.set(id, { shift, misses: 0 });
    warn(reason ? `Refused a run (${reason}).` : `Joined a run of ${Object.keys(terms?.scenarios ?? {}).join(", ")}.`);
    await tell(redis, id, reason ? { type: "refused", worker, reason } : { type: "joined", worker });
  }

  private leave(entry: Known): void {
    const { shift } = entry;
    if (!shift) return;
    entry.shift = undefined;
    const left = atMost(LEAVING_MS, shift.drop())
      .then(() => atMost(LEAVING_MS, shift.close()))
      .then(() => void this.leaving.delete(left));
    this.leaving.add(left);
  }
}
