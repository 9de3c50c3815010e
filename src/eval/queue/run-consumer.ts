import { setTimeout as sleep } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { messageOf } from "../../errors/index.js";
import { type Executor, MAX_LOST_WORKERS } from "../running/executor.js";
import { decode, encodeReply, jobSchema, type Reply } from "./messages.js";
import { PREFIX, repliesKey } from "./redis.js";

/** The reply stream expires, so that replies that arrive after their invocation was erased don't stay forever. */
const REPLIES_KEPT_SECONDS = 3600;

const RETRY_MS = 250;

export interface ConsumerSetup {
  readonly redis: Redis;
  /** The worker's name in the coordinator's messages. */
  readonly name: string;
  /** How long a worker may be silent before others take its trials. */
  readonly lostAfterMs: number;
  warn(message: string): void;
}

export async function sendReply(redis: Redis, invocation: string, reply: Reply): Promise<void> {
  const key = repliesKey(invocation);
  await Promise.all([redis.xadd(key, "*", "reply", encodeReply(reply)), redis.expire(key, REPLIES_KEPT_SECONDS)]);
}

/** Takes the jobs of one invocation from its queue, plays them and sends back the results. */
export class RunConsumer {
  private readonly worker: Worker;
  private readonly running = new Set<AbortController>();
  private finishing: Promise<void> | undefined;
  private dropped = false;
  private closed = false;
  /** How many results are waiting because Redis refused them. */
  private heldResults = 0;

  constructor(
    private readonly setup: ConsumerSetup,
    private readonly invocation: string,
    private readonly executor: Executor,
    concurrency: number,
  ) {
    this.worker = new Worker(invocation, (job) => this.playJob(job), {
      connection: setup.redis,
      prefix: PREFIX,
      concurrency,
      lockDuration: setup.lostAfterMs,
      stalledInterval: Math.ceil(setup.lostAfterMs / 4),
      maxStalledCount: MAX_LOST_WORKERS - 1,
      runRetryDelay: 500,
    });
    // These errors are lost locks and connections, and the coordinator recovers from both.
    this.worker.on("error", () => {});
    this.worker.on("failed", (_, error) => setup.warn(`A trial could not be played: ${messageOf(error)}`));
  }

  set concurrency(trials: number) {
    this.worker.concurrency = trials;
  }

  /** True while a trial is being played, or its result has yet to be delivered. */
  get busy(): boolean {
    return this.running.size > 0;
  }

  /** Takes no more trials, and resolves when those in flight are reported. */
  finish(): Promise<void> {
    this.finishing ??= this.worker.pause();
    return this.finishing;
  }

  /** Interrupts the trials in flight. Each still reports what it had spent. */
  async drop(): Promise<void> {
    this.dropped = true;
    for (const control of this.running) control.abort();
    await this.finish();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.worker.close(true);
  }

  private async playJob({ id = "", data }: Job): Promise<void> {
    const { redis, name: worker } = this.setup;
    const job = typeof data === "string" ? decode(jobSchema, data) : jobSchema.safeParse(data).data;
    if (!job) throw new Error("the job is malformed.");
    const control = new AbortController();
    if (this.dropped) control.abort();
    let reported: number | null = 0;
    const reportCost = (costUsd: number | null): void => {
      if (costUsd !== reported) sendReply(redis, this.invocation, { type: "spent", job: id, costUsd }).catch(() => {});
      reported = costUsd;
    };
    this.running.add(control);
    try {
      const result = await this.executor.run(job, { signal: control.signal, reportCost });
      await this.deliver({ type: "result", job: id, worker, result });
    } finally {
      this.running.delete(control);
    }
  }

  /**
   * Sends a result, and retries until Redis accepts it, since it has been paid for. A Redis that is full, read-only or
   * unable to save refuses writes while it stays connected. The trial keeps its slot meanwhile, so no new one starts.
   */
  private async deliver(reply: Reply): Promise<void> {
    const { redis, warn } = this.setup;
    let refused = false;
    for (;;) {
      try {
        await sendReply(redis, this.invocation, reply);
        break;
      } catch (error) {
        if (this.closed) throw error;
        if (!refused && this.heldResults++ === 0) warn(`Redis refuses results, so they are held: ${messageOf(error)}`);
        refused = true;
        await sleep(RETRY_MS);
      }
    }
    if (refused && --this.heldResults === 0) warn("Redis takes results again.");
  }
}
