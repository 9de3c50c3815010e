import { EventEmitter, once } from "node:events";
import { NoAnswer, type Worker, WorkerPool } from "../../process/index.js";
import { agentPromptReader, type Trial } from "../../runs/index.js";
import { parseJson, stringifyJson } from "../../world/index.js";
import type { Warn } from "../options.js";
import type { Executor, JobWatch, TrialJob, TrialResult } from "../running/executor.js";
import { lostTrial, MAX_LOST_WORKERS } from "../running/executor.js";
import { COUNTS, type TrialContract, type TrialSetup } from "./contract.js";

type TrialWorker = Worker<TrialContract>;

const LONGEST_PAUSE_MS = 2000;

export interface PoolSetup {
  readonly entry: string;
  readonly size: number;
  readonly setup: TrialSetup<unknown>;
  /** What the run had spent before. */
  readonly spentUsd: number;
  readonly warn: Warn;
  scenarioHash(name: string): string;
  /** Takes the line of an attempt that a worker's end cut short, and that had cost something. */
  surplus(line: Trial): void;
}

/** One job on one worker. */
interface Order {
  readonly worker: TrialWorker;
  spent(costUsd: number | null): void;
}

interface WorkerState {
  trials: number;
  readonly read: ReturnType<typeof agentPromptReader>;
}

/** An attempt that its worker did not finish. */
type Lost = { readonly lost: Trial; readonly costUsd: number | null };

/** Has worker processes play the jobs. A job whose worker dies is played again, and that is not one of its attempts. */
export class PoolExecutor implements Executor {
  private pool!: WorkerPool<TrialContract>;
  private readonly orders = new Map<number, Order>();
  private readonly workers = new WeakMap<TrialWorker, WorkerState>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** The end of the line of jobs that are at their last chance. */
  private suspects: Promise<unknown> = Promise.resolve();
  private sent = 0;

  private constructor(private readonly setup: PoolSetup) {}

  /** Starts nothing yet. `close` must follow. */
  static async open(options: PoolSetup): Promise<PoolExecutor> {
    const { entry, size, setup, warn } = options;
    const executor = new PoolExecutor(options);
    executor.pool = await WorkerPool.open<TrialContract>({
      entry,
      size,
      setup,
      counts: COUNTS,
      keptCounts: COUNTS,
      longestPauseMs: LONGEST_PAUSE_MS,
      offer: () => ({ warn, spent: ({ id, costUsd }) => executor.orders.get(id)?.spent(costUsd) }),
      admit: (worker) => executor.workers.set(worker, { trials: 0, read: agentPromptReader() }),
      onChange: () => executor.changes.emit("change"),
      onLost: ({ number }, how) => warn(`Worker ${number} ended (${how}). Its unfinished trials are played again.`),
      onFailedStart: (problem) => warn(`A worker could not be replaced: ${problem}`),
      onLine: (line) => process.stderr.write(line),
    });
    executor.pool.counts.set("spent", options.spentUsd);
    return executor;
  }

  start(): Promise<void> {
    return this.pool.start();
  }

  /** Interrupts every job, and replaces no more workers. */
  interrupt(): void {
    this.pool.retire();
    for (const [id, { worker }] of this.orders) worker.channel.tell("abort", id);
  }

  close(): Promise<void> {
    return this.pool.stop();
  }

  async run(first: TrialJob, watch: JobWatch): Promise<TrialResult> {
    let job = first;
    for (let losses = 1; ; losses++) {
      const play = (): Promise<TrialResult | Lost> => this.play(job, watch);
      const outcome = await (losses < MAX_LOST_WORKERS ? play() : this.oneAtATime(play));
      if (!("lost" in outcome)) return outcome;
      if (watch.signal.aborted) return { trial: outcome.lost };
      if (losses === MAX_LOST_WORKERS) {
        const failure = `${losses} workers ended while they played this trial.`;
        return { trial: this.lineOf(job, outcome.costUsd, failure) };
      }
      if (Object.values(outcome.lost.usage).every(({ requests }) => requests === 0)) continue;
      // Its spend moves from the trials in flight to the record.
      watch.spent(0);
      this.setup.surplus(outcome.lost);
      job = { ...job, attempt: job.attempt + 1 };
    }
  }

  /** So that a trial which kills its worker doesn't take the same others with it every time. */
  private oneAtATime<Value>(play: () => Promise<Value>): Promise<Value> {
    const played = this.suspects.then(play);
    this.suspects = played.catch(() => {});
    return played;
  }

  private async play(job: TrialJob, watch: JobWatch): Promise<TrialResult | Lost> {
    const { signal } = watch;
    while (this.pool.ready.size === 0 && !signal.aborted) {
      if (this.pool.failure) throw this.pool.failure;
      await once(this.changes, "change", { signal }).catch(() => {});
    }
    if (signal.aborted) return { trial: this.lineOf(job, 0) };
    const worker = [...this.pool.ready].reduce((a, b) => (this.stateOf(b).trials < this.stateOf(a).trials ? b : a));
    const state = this.stateOf(worker);
    const id = ++this.sent;
    let costUsd: number | null = 0;
    let reporting = false;
    const spent = (cost: number | null): void => {
      costUsd = cost;
      reporting = true;
      watch.spent(cost);
      reporting = false;
    };
    // An abort that answers a report is the cap on cost, which the worker keeps between two requests.
    const abort = (): void => void (reporting || worker.channel.tell("abort", id));
    signal.addEventListener("abort", abort);
    this.orders.set(id, { worker, spent });
    state.trials++;
    try {
      const sent = await worker.channel.call("play", { id, job: stringifyJson(job) });
      const [trial, briefing] = [parseJson(sent.trial), sent.briefing && state.read(sent.briefing)];
      return sent.dropped ? { lost: trial, costUsd } : { trial, briefing, fatal: sent.fatal };
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      await worker.channel.closed;
      return { lost: this.lineOf(job, costUsd), costUsd };
    } finally {
      state.trials--;
      this.orders.delete(id);
      signal.removeEventListener("abort", abort);
    }
  }

  private stateOf(worker: TrialWorker): WorkerState {
    return this.workers.get(worker) as WorkerState;
  }

  private lineOf(job: TrialJob, costUsd: number | null, failure?: string): Trial {
    return lostTrial(job, this.setup.scenarioHash(job.scenario), costUsd, failure);
  }
}
