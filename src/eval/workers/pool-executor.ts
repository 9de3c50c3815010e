// The primary's side of `eval --workers`.
import { EventEmitter, once } from "node:events";
import { NoAnswerError, type PoolWorker, WorkerPool } from "../../process/index.js";
import { agentPromptReader, type Trial } from "../../runs/index.js";
import { parseJson, stringifyJson } from "../../world/index.js";
import {
  type Executor,
  type JobMonitor,
  lostTrial,
  MAX_LOST_WORKERS,
  type TrialJob,
  type TrialResult,
} from "../running/executor.js";
import type { Warn } from "../warnings.js";
import { SHARED_COUNTS, type TrialContract, type TrialSetup } from "./contract.js";

type TrialWorker = PoolWorker<TrialContract>;

const MAX_RESTART_PAUSE_MS = 2000;

export interface PoolSetup {
  readonly entry: string;
  readonly size: number;
  readonly setup: TrialSetup<unknown>;
  /** What the run had spent before this invocation. */
  readonly spentUsd: number;
  readonly warn: Warn;
  scenarioHash(name: string): string;
  /** Saves an attempt that had cost something when its worker died. */
  saveExtraAttempt(line: Trial): void;
}

/** A job that has been sent to a worker. */
interface Assignment {
  readonly worker: TrialWorker;
  reportCost(costUsd: number | null): void;
}

interface WorkerState {
  trials: number;
  readonly decodePrompt: ReturnType<typeof agentPromptReader>;
}

/** An attempt that its worker did not finish. */
type LostAttempt = { readonly lost: Trial; readonly costUsd: number | null };

/** Has worker processes play the jobs. A job whose worker dies is played again, and that is not one of its attempts. */
export class PoolExecutor implements Executor {
  private pool!: WorkerPool<TrialContract>;
  private readonly assignments = new Map<number, Assignment>();
  private readonly workers = new WeakMap<TrialWorker, WorkerState>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** Settles when every job that is on its last try has finished. */
  private lastTries: Promise<unknown> = Promise.resolve();
  private sent = 0;

  private constructor(private readonly setup: PoolSetup) {}

  /** Prepares the pool without starting any worker. The caller must call `close`. */
  static async open(options: PoolSetup): Promise<PoolExecutor> {
    const { entry, size, setup, warn } = options;
    const executor = new PoolExecutor(options);
    executor.pool = await WorkerPool.open<TrialContract>({
      entry,
      size,
      setup,
      counts: SHARED_COUNTS,
      keptCounts: SHARED_COUNTS,
      maxRestartDelayMs: MAX_RESTART_PAUSE_MS,
      handlersFor: () => ({ warn, reportCost: ({ id, costUsd }) => executor.assignments.get(id)?.reportCost(costUsd) }),
      onStarted: (worker) => executor.workers.set(worker, { trials: 0, decodePrompt: agentPromptReader() }),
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
    for (const [id, { worker }] of this.assignments) worker.channel.notify("abort", id);
  }

  close(): Promise<void> {
    return this.pool.stop();
  }

  async run(first: TrialJob, monitor: JobMonitor): Promise<TrialResult> {
    let job = first;
    for (let losses = 1; ; losses++) {
      const play = (): Promise<TrialResult | LostAttempt> => this.play(job, monitor);
      const outcome = await (losses < MAX_LOST_WORKERS ? play() : this.oneAtATime(play));
      if (!("lost" in outcome)) return outcome;
      if (monitor.signal.aborted) return { trial: outcome.lost };
      if (losses === MAX_LOST_WORKERS) {
        const failure = `${losses} workers ended while they played this trial.`;
        return { trial: this.lostTrialOf(job, outcome.costUsd, failure) };
      }
      if (Object.values(outcome.lost.usage).every(({ requests }) => requests === 0)) continue;
      // The attempt is about to be saved with its cost, so that cost must stop counting as in flight.
      monitor.reportCost(0);
      this.setup.saveExtraAttempt(outcome.lost);
      job = { ...job, attempt: job.attempt + 1 };
    }
  }

  /**
   * Runs last tries one after another, so that a trial that kills its worker doesn't take the same others with it every
   * time.
   */
  private oneAtATime<Value>(play: () => Promise<Value>): Promise<Value> {
    const played = this.lastTries.then(play);
    this.lastTries = played.catch(() => {});
    return played;
  }

  private async play(job: TrialJob, monitor: JobMonitor): Promise<TrialResult | LostAttempt> {
    const { signal } = monitor;
    while (this.pool.ready.size === 0 && !signal.aborted) {
      if (this.pool.failure) throw this.pool.failure;
      await once(this.changes, "change", { signal }).catch(() => {});
    }
    if (signal.aborted) return { trial: this.lostTrialOf(job, 0) };
    const worker = [...this.pool.ready].reduce((a, b) => (this.stateOf(b).trials < this.stateOf(a).trials ? b : a));
    const state = this.stateOf(worker);
    const id = ++this.sent;
    let costUsd: number | null = 0;
    let reporting = false;
    const reportCost = (cost: number | null): void => {
      costUsd = cost;
      reporting = true;
      monitor.reportCost(cost);
      reporting = false;
    };
    // An abort during a cost report comes from the cost cap. It isn't passed on, since the worker enforces the cap
    // between requests.
    const abort = (): void => void (reporting || worker.channel.notify("abort", id));
    signal.addEventListener("abort", abort);
    this.assignments.set(id, { worker, reportCost });
    state.trials++;
    try {
      const sent = await worker.channel.call("play", { id, job: stringifyJson(job) });
      const [trial, agentPrompt] = [parseJson(sent.trial), sent.agentPrompt && state.decodePrompt(sent.agentPrompt)];
      return sent.dropped ? { lost: trial, costUsd } : { trial, agentPrompt, fatal: sent.fatal };
    } catch (error) {
      if (!(error instanceof NoAnswerError)) throw error;
      await worker.channel.closed;
      return { lost: this.lostTrialOf(job, costUsd), costUsd };
    } finally {
      state.trials--;
      this.assignments.delete(id);
      signal.removeEventListener("abort", abort);
    }
  }

  private stateOf(worker: TrialWorker): WorkerState {
    return this.workers.get(worker) as WorkerState;
  }

  private lostTrialOf(job: TrialJob, costUsd: number | null, failure?: string): Trial {
    return lostTrial(job, this.setup.scenarioHash(job.scenario), costUsd, failure);
  }
}
