import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Queue } from "bullmq";
import { messageOf } from "../../errors/index.js";
import { asInterrupted, type Trial } from "../../runs/index.js";
import { holdsExact, stringifyJson } from "../../world/index.js";
import { type Executor, type JobMonitor, lostTrial, type TrialJob, type TrialResult } from "../running/executor.js";
import { deduplicateWarnings } from "../warnings.js";
import type { Reply } from "./messages.js";
import {
  eraseInvocation,
  INVOCATIONS_KEY,
  leaseKey,
  openQueue,
  type QueueConnection,
  repliesKey,
  settlesWithin,
} from "./redis.js";
import { readReplies } from "./reply-reader.js";
import type { RunRequirements } from "./requirements.js";

const HEARTBEAT_MS = 1000;
const LEASE_MS = 15_000;

/** How long a stopping run waits for its workers to report what they have spent. */
const STOP_TIMEOUT_MS = 5000;

/**
 * How often a job may vanish from Redis. Without a limit, a trial whose result never arrives would be paid for forever.
 */
const MAX_LOSSES = 5;

export interface CoordinatorHooks {
  warn(message: string): void;
  /** Saves an attempt that was paid for but is not its trial's outcome. */
  saveExtraAttempt(line: Trial): void;
}

/** A job that has been queued and has no result yet. */
interface PendingJob {
  readonly job: TrialJob;
  readonly monitor: JobMonitor;
  readonly resolve: (result: TrialResult) => void;
  readonly reject: (error: unknown) => void;
  costUsd: number | null;
  /** True if the last check did not find the job in Redis. */
  missed: boolean;
  losses: number;
}

/**
 * Has queue workers play one invocation's jobs. The run folder is the only record: Redis holds only the jobs in flight,
 * and any that it loses are added again. A job's first result is its outcome, however often it ran.
 */
export class Coordinator implements Executor {
  private readonly id = randomUUID();
  private readonly queue: Queue;
  private readonly pending = new Map<string, PendingJob>();
  /** The paid attempts that have been received, so that a repeated reply adds no cost. */
  private readonly paidAttempts = new Set<string>();
  private readonly warnOnce = deduplicateWarnings((message) => this.hooks.warn(message));
  private readonly closing = new AbortController();
  private state: "open" | "stopping" = "open";
  private crash: { readonly error: unknown } | undefined;
  private jobCount = 0;

  constructor(
    private readonly connection: QueueConnection,
    private readonly requirements: RunRequirements,
    private readonly hooks: CoordinatorHooks,
  ) {
    this.queue = openQueue(connection.redis, this.id);
    const onReply = (reply: Reply | undefined): void => this.onReply(reply);
    readReplies(connection.redis, repliesKey(this.id), onReply, this.closing.signal).catch((error: unknown) => {
      this.crash = { error };
      for (const { reject } of this.pending.values()) reject(error);
    });
    void this.heartbeat();
  }

  run(job: TrialJob, monitor: JobMonitor): Promise<TrialResult> {
    if (this.crash) return Promise.reject(this.crash.error);
    const id = `job-${++this.jobCount}`;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { job, monitor, resolve, reject, costUsd: 0, missed: false, losses: 0 });
      monitor.signal.addEventListener("abort", () => this.stop());
      if (this.state === "open") this.add(id, job);
      else this.giveUp(id);
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    const { redis } = this.connection;
    const erased = Promise.all([eraseInvocation(redis, this.id), this.queue.close()]);
    await settlesWithin(redis.status === "ready" ? STOP_TIMEOUT_MS : 0, erased);
  }

  private add(jobId: string, job: TrialJob): void {
    // BullMQ's own JSON encoding would turn the exact numbers of a saved trial into strings.
    const data = holdsExact(job) ? stringifyJson(job) : job;
    this.queue.add("trial", data, { jobId, removeOnComplete: true }).catch((error: unknown) => this.warnOfError(error));
  }

  private onReply(reply: Reply | undefined): void {
    if (!reply) this.warnOnce("A worker's reply is unreadable. Its trial is played again.");
    else if (reply.type === "joined") this.warnOnce(`Worker ${reply.worker} has joined.`);
    else if (reply.type === "refused") this.warnOnce(`Worker ${reply.worker} refuses this run (${reply.reason}).`);
    else if (reply.type === "result") this.onResult(reply);
    else {
      const entry = this.pending.get(reply.job);
      if (!entry) return;
      entry.costUsd = reply.costUsd;
      entry.monitor.reportCost(reply.costUsd);
    }
  }

  private onResult({ job: id, worker, result }: Reply & { type: "result" }): void {
    const { trial } = result;
    const isPaid = Object.values(trial.usage).some(({ requests }) => requests > 0);
    const name = `${id} ${trial.episode_id} ${trial.recorded_at}`;
    if (this.paidAttempts.has(name)) return;
    if (isPaid) this.paidAttempts.add(name);
    const entry = this.pending.get(id);
    // A worker that shuts down interrupts its trials. Those stay pending, and go to another worker.
    if (entry && (trial.verdict !== "interrupted" || this.state === "stopping")) {
      if (result.fatal) this.warnOnce(`Worker ${worker} can't go on.`);
      this.pending.delete(id);
      entry.resolve(result);
    } else if (isPaid) this.hooks.saveExtraAttempt(asInterrupted(trial));
  }

  /**
   * Tells the workers to drop all of this invocation's jobs. A job is only ever aborted because the whole run stops.
   */
  private stop(): void {
    if (this.state === "stopping") return;
    this.state = "stopping";
    this.announce().catch((error: unknown) => this.warnOfError(error));
    const timeout = sleep(STOP_TIMEOUT_MS, undefined, { ref: false });
    for (const id of this.pending.keys()) {
      void Promise.race([timeout, this.removeIfWaiting(id).then((waiting) => waiting || timeout)]).then(() =>
        this.giveUp(id),
      );
    }
  }

  /** Removes a job that no worker has taken yet, and returns whether it did. */
  private async removeIfWaiting(id: string): Promise<boolean> {
    try {
      return (await this.queue.getJobState(id)) === "waiting" && (await this.queue.remove(id)) === 1;
    } catch {
      return false;
    }
  }

  private giveUp(id: string, failure?: string): void {
    const entry = this.pending.get(id);
    if (!entry) return;
    this.pending.delete(id);
    const hash = String(this.requirements.scenarios[entry.job.scenario]?.hash);
    entry.resolve({ trial: lostTrial(entry.job, hash, entry.costUsd, failure) });
  }

  /** Renews the lease and looks for lost jobs, until the coordinator is closed. */
  private async heartbeat(): Promise<void> {
    while (!this.closing.signal.aborted) {
      // Finished trials may have reached the cost cap. Reporting again stops the run before the waiting jobs start.
      for (const { monitor, costUsd } of this.pending.values()) monitor.reportCost(costUsd);
      await this.announce()
        .then(() => this.reconcile())
        .catch((error: unknown) => this.warnOfError(error));
      await sleep(HEARTBEAT_MS, undefined, { ref: false });
    }
  }

  private async announce(): Promise<void> {
    const { redis } = this.connection;
    await Promise.all([
      redis.set(leaseKey(this.id), this.state, "PX", LEASE_MS),
      redis.hsetnx(INVOCATIONS_KEY, this.id, JSON.stringify(this.requirements)),
    ]);
  }

  /** Gives up on the jobs that have failed, and queues again those that Redis has lost. */
  private async reconcile(): Promise<void> {
    for (const { id = "", failedReason } of await this.queue.getFailed()) {
      this.giveUp(id, `No worker could finish this trial: ${failedReason}`);
      await this.queue.remove(id);
    }
    const entries = [...this.pending];
    const present = await Promise.all(entries.map(([id]) => this.connection.redis.exists(this.queue.toKey(id))));
    for (const [at, [id, entry]] of entries.entries()) {
      // A job that has just finished is missing too, so a job counts as lost only when two checks in a row miss it.
      const lost = entry.missed && !present[at];
      entry.missed = !present[at] && !lost;
      if (!lost || this.state !== "open" || !this.pending.has(id)) continue;
      if (++entry.losses < MAX_LOSSES) this.add(id, entry.job);
      else this.giveUp(id, `This trial was queued ${MAX_LOSSES} times, and no result came back.`);
    }
  }

  private warnOfError(error: unknown): void {
    if (!this.closing.signal.aborted) this.warnOnce(`${this.connection.address}: ${messageOf(error)}`);
  }
}
