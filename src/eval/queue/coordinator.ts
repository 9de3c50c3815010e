import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import { messageOf } from "../../errors/index.js";
import { asInterrupted, type Trial } from "../../runs/index.js";
import { holdsExact, stringifyJson } from "../../world/index.js";
import type { Executor, JobWatch, TrialJob, TrialResult } from "../running/executor.js";
import { lostTrial } from "../running/executor.js";
import { onceEach } from "../warnings.js";
import type { Reply } from "./messages.js";
import { atMost, erase, INVOCATIONS_KEY, type Link, leaseKey, openQueue, repliesKey } from "./redis.js";
import { readReplies } from "./reply-reader.js";
import type { RunRequirements } from "./requirements.js";

const TICK_MS = 1000;
const LEASE_MS = 15_000;

/** How long a stopping run waits for workers to say what they have spent. */
const STOPPING_MS = 5000;

/** Without a bound, a trial whose result never arrives would be paid for without end. */
const MAX_LOSSES = 5;

export interface CoordinatorHooks {
  warn(message: string): void;
  /** Takes an attempt that was paid for but is not its trial's outcome. */
  surplus(line: Trial): void;
}

interface Outstanding {
  readonly job: TrialJob;
  readonly watch: JobWatch;
  readonly resolve: (result: TrialResult) => void;
  readonly reject: (error: unknown) => void;
  costUsd: number | null;
  /** Whether the last look found no such job in Redis. */
  missed: boolean;
  losses: number;
}

/**
 * Has workers play one invocation's jobs. The run folder is the only record: Redis holds just the jobs in flight, and
 * whatever it loses is added again. The first result of a job is its outcome, however often it ran.
 */
export class Coordinator implements Executor {
  private readonly id = randomUUID();
  private readonly queue: Queue;
  private readonly outstanding = new Map<string, Outstanding>();
  /** The paid episodes that are on record, so that a repeated reply adds no cost. */
  private readonly paid = new Set<string>();
  private readonly sayOnce = onceEach((message) => this.hooks.warn(message));
  private readonly closing = new AbortController();
  private state: "open" | "stopping" = "open";
  private crash: { readonly error: unknown } | undefined;
  private jobs = 0;

  constructor(
    private readonly link: Link,
    private readonly requirements: RunRequirements,
    private readonly hooks: CoordinatorHooks,
  ) {
    this.queue = openQueue(link.redis, this.id);
    const take = (reply: Reply | undefined): void => this.take(reply);
    readReplies(link.redis, repliesKey(this.id), take, this.closing.signal).catch((error: unknown) => {
      this.crash = { error };
      for (const { reject } of this.outstanding.values()) reject(error);
    });
    void this.keepUp();
  }

  run(job: TrialJob, watch: JobWatch): Promise<TrialResult> {
    if (this.crash) return Promise.reject(this.crash.error);
    const id = `job-${++this.jobs}`;
    return new Promise((resolve, reject) => {
      this.outstanding.set(id, { job, watch, resolve, reject, costUsd: 0, missed: false, losses: 0 });
      watch.signal.addEventListener("abort", () => this.stop());
      if (this.state === "open") this.add(id, job);
      else this.giveUp(id);
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    const { redis } = this.link;
    const erased = Promise.all([erase(redis, this.id), this.queue.close()]);
    await atMost(redis.status === "ready" ? STOPPING_MS : 0, erased);
  }

  private add(jobId: string, job: TrialJob): void {
    // The queue's own JSON would turn the exact numbers of a saved trial into text.
    const data = holdsExact(job) ? stringifyJson(job) : job;
    this.queue.add("trial", data, { jobId, removeOnComplete: true }).catch((error: unknown) => this.complain(error));
  }

  private take(reply: Reply | undefined): void {
    if (!reply) this.sayOnce("A worker's reply is unreadable. Its trial is played again.");
    else if (reply.type === "joined") this.sayOnce(`Worker ${reply.worker} has joined.`);
    else if (reply.type === "refused") this.sayOnce(`Worker ${reply.worker} refuses this run (${reply.reason}).`);
    else if (reply.type === "result") this.takeResult(reply);
    else {
      const entry = this.outstanding.get(reply.job);
      if (!entry) return;
      entry.costUsd = reply.costUsd;
      entry.watch.spent(reply.costUsd);
    }
  }

  private takeResult({ job: id, worker, result }: Reply & { type: "result" }): void {
    const { trial } = result;
    const isPaid = Object.values(trial.usage).some(({ requests }) => requests > 0);
    const name = `${id} ${trial.episode_id} ${trial.recorded_at}`;
    if (this.paid.has(name)) return;
    if (isPaid) this.paid.add(name);
    const entry = this.outstanding.get(id);
    // A worker that leaves interrupts its trials, and those go to another.
    if (entry && (trial.verdict !== "interrupted" || this.state === "stopping")) {
      if (result.fatal) this.sayOnce(`Worker ${worker} can't go on.`);
      this.outstanding.delete(id);
      entry.resolve(result);
    } else if (isPaid) this.hooks.surplus(asInterrupted(trial));
  }

  /** A job is only ever aborted because the whole run stops, so the workers are told to drop all of theirs. */
  private stop(): void {
    if (this.state === "stopping") return;
    this.state = "stopping";
    this.announce().catch((error: unknown) => this.complain(error));
    const lastWord = sleep(STOPPING_MS, undefined, { ref: false });
    for (const id of this.outstanding.keys()) {
      void Promise.race([lastWord, this.wasWaiting(id).then((waiting) => waiting || lastWord)]).then(() =>
        this.giveUp(id),
      );
    }
  }

  private async wasWaiting(id: string): Promise<boolean> {
    try {
      return (await this.queue.getJobState(id)) === "waiting" && (await this.queue.remove(id)) === 1;
    } catch {
      return false;
    }
  }

  private giveUp(id: string, failure?: string): void {
    const entry = this.outstanding.get(id);
    if (!entry) return;
    this.outstanding.delete(id);
    const hash = String(this.requirements.scenarios[entry.job.scenario]?.hash);
    entry.resolve({ trial: lostTrial(entry.job, hash, entry.costUsd, failure) });
  }

  private async keepUp(): Promise<void> {
    while (!this.closing.signal.aborted) {
      // Finished trials may have reached the cost cap, and then those that wait must not start.
      for (const { watch, costUsd } of this.outstanding.values()) watch.spent(costUsd);
      await this.announce()
        .then(() => this.reconcile())
        .catch((error: unknown) => this.complain(error));
      await sleep(TICK_MS, undefined, { ref: false });
    }
  }

  private async announce(): Promise<void> {
    const { redis } = this.link;
    await Promise.all([
      redis.set(leaseKey(this.id), this.state, "PX", LEASE_MS),
      redis.hsetnx(INVOCATIONS_KEY, this.id, JSON.stringify(this.requirements)),
    ]);
  }

  private async reconcile(): Promise<void> {
    for (const { id = "", failedReason } of await this.queue.getFailed()) {
      this.giveUp(id, `No worker could finish this trial: ${failedReason}`);
      await this.queue.remove(id);
    }
    const entries = [...this.outstanding];
    const present = await Promise.all(entries.map(([id]) => this.link.redis.exists(this.queue.toKey(id))));
    for (const [at, [id, entry]] of entries.entries()) {
      // A job that has just finished is gone too, but by the next look its result has arrived.
      const lost = entry.missed && !present[at];
      entry.missed = !present[at] && !lost;
      if (!lost || this.state !== "open" || !this.outstanding.has(id)) continue;
      if (++entry.losses < MAX_LOSSES) this.add(id, entry.job);
      else this.giveUp(id, `This trial was queued ${MAX_LOSSES} times, and no result came back.`);
    }
  }

  private complain(error: unknown): void {
    if (!this.closing.signal.aborted) this.sayOnce(`${this.link.shown}: ${messageOf(error)}`);
  }
}
