import { setTimeout as sleep, setImmediate as yieldTurn } from "node:timers/promises";
import { dollars } from "../../report/index.js";
import { isScored, type RunWriter, type Trial } from "../../runs/index.js";
import type { Executor, TrialJob } from "./executor.js";
import { type PendingTrial, withoutUsage } from "./pending-trials.js";
import type { Progress } from "./progress.js";

export interface SchedulerOptions {
  readonly executor: Executor;
  readonly writer: RunWriter;
  readonly progress: Progress;
  /** The most trials in flight at once. */
  readonly concurrency: number;
  /** The most attempts at one trial in this invocation. */
  readonly attempts: number;
  /** The cap on the whole run's cost in US dollars, including what it spent before a resume. Default: no cap. */
  readonly maxCost?: number | undefined;
  /** Stops the run at once. */
  readonly signal?: AbortSignal | undefined;
  /** Called with each `system_error` once it is saved. */
  onError?(line: Trial): void;
  /** Called with each attempt once it is saved. */
  onRecorded?(line: Trial): void;
}

/** Why a run stopped with trials left. */
export interface RunStop {
  readonly reason: "interrupted" | "cost" | "fatal" | "outage";
  readonly message: string;
}

const RETRY_PAUSE_MS = 200;

/**
 * The run stops when more than this many of one agent's trials in a row have run out of attempts. If the concurrency is
 * higher, that is the limit instead.
 */
const MAX_ERRORS_IN_A_ROW = 20;

/** Plays trials and records every attempt. An error from the executor or the writer stops the run, and is rethrown. */
export function runTrials(trials: Iterator<PendingTrial>, options: SchedulerOptions): Promise<RunStop | undefined> {
  return new Scheduler(options).run(trials);
}

class Scheduler {
  private stop: RunStop | undefined;
  private crash: { readonly error: unknown } | undefined;
  /** The first agent in this invocation that had a trial of unknown cost. */
  private unpriced: string | undefined;
  private readonly inFlight = new Set<AbortController>();
  private readonly errorsInARow = new Map<string, number>();

  constructor(private readonly options: SchedulerOptions) {}

  async run(trials: Iterator<PendingTrial>): Promise<RunStop | undefined> {
    const { concurrency, signal } = this.options;
    const interrupt = (): void => this.halt({ reason: "interrupted", message: "Interrupted." });
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt);
    await Promise.all(Array.from({ length: concurrency }, () => this.work(trials)));
    signal?.removeEventListener("abort", interrupt);
    if (this.crash) throw this.crash.error;
    return this.stop;
  }

  private async work(trials: Iterator<PendingTrial>): Promise<void> {
    try {
      while (!this.stop) {
        const next = trials.next();
        if (next.done) return;
        await this.playWithRetries(next.value);
        // Yield to the event loop. Scripted agents never wait for I/O, and would starve signals and timers.
        await yieldTurn();
      }
    } catch (error) {
      this.crash ??= { error };
      this.halt({ reason: "fatal", message: "" });
    }
  }

  private halt(stop: RunStop): void {
    this.stop ??= stop;
    for (const attempt of this.inFlight) attempt.abort();
  }

  private async playWithRetries({ load, ...trial }: PendingTrial): Promise<void> {
    const { writer, progress, attempts } = this.options;
    const failedBefore = Boolean(writer.ledger.get(trial)?.errors);
    let saved = await load?.();
    for (let tries = 1; !this.stop && !this.overBudget(); tries++) {
      const line = await this.attempt({ ...trial, attempt: (writer.ledger.get(trial)?.attempts ?? 0) + 1, saved });
      if (isScored(line.verdict)) this.errorsInARow.delete(trial.model);
      if (line.verdict !== "system_error") return;
      if (tries >= attempts || this.stop) {
        progress.errors++;
        // A trial that failed before, or whose task is broken, is no sign of an outage. Counting it could keep a
        // resumed run from reaching the other trials.
        if (!failedBefore && line.stage !== "task") this.noteOutage(line);
        return;
      }
      if (saved || line.stage === "judge") saved = withoutUsage(saved ?? line);
      if (line.stage !== "task") await sleep(RETRY_PAUSE_MS * Math.min(tries, 5));
    }
  }

  private async attempt(job: TrialJob): Promise<Trial> {
    const { executor, writer, progress, onError, onRecorded } = this.options;
    const control = new AbortController();
    let reported = 0;
    // The cost cap ends a trial only between two requests, so that everything it spent is known and saved.
    const reportCost = (costUsd: number | null): void => {
      if (costUsd === null) this.unpriced ??= job.model;
      progress.spentUsd += (costUsd ?? reported) - reported;
      reported = costUsd ?? reported;
      if (this.overBudget()) control.abort();
    };
    this.inFlight.add(control);
    const { trial, agentPrompt, fatal } = await executor.run(job, { signal: control.signal, reportCost });
    this.inFlight.delete(control);
    progress.spentUsd -= reported;

    const usage = Object.values(trial.usage);
    if (usage.some(({ cost_usd }) => cost_usd === null)) this.unpriced ??= job.model;
    const worthKeeping = trial.verdict !== "interrupted" || usage.some(({ requests }) => requests > 0);
    if (worthKeeping) {
      progress.add(trial, writer.append(trial, agentPrompt));
      onRecorded?.(trial);
    }
    if (fatal) this.stop ??= { reason: "fatal", message: `Stopped: ${trial.error}` };
    else if (trial.verdict === "system_error") onError?.(trial);
    return trial;
  }

  private overBudget(): boolean {
    const { maxCost, progress } = this.options;
    if (maxCost === undefined || (progress.spentUsd < maxCost && !this.unpriced)) return false;
    const message = this.unpriced
      ? `Stopped: the cost of a trial of ${this.unpriced} is unknown, so --max-cost can't be kept.`
      : `Stopped at --max-cost ${dollars(maxCost)}.`;
    this.stop ??= { reason: "cost", message };
    return true;
  }

  private noteOutage({ model, error }: Trial): void {
    const count = (this.errorsInARow.get(model) ?? 0) + 1;
    this.errorsInARow.set(model, count);
    if (count <= Math.max(MAX_ERRORS_IN_A_ROW, this.options.concurrency)) return;
    this.stop ??= { reason: "outage", message: `Stopped after ${count} errors in a row for ${model}: ${error}` };
  }
}
