import { setTimeout as sleep, setImmediate as yieldTurn } from "node:timers/promises";
import { dollars } from "../../report/index.js";
import { isScored, type RunWriter, type Trial } from "../../runs/index.js";
import type { Executor, TrialJob } from "./executor.js";
import { type PendingTrial, withoutSpend } from "./pending-trials.js";
import type { Progress } from "./progress.js";

export interface Schedule {
  readonly executor: Executor;
  readonly writer: RunWriter;
  readonly progress: Progress;
  /** Trials in flight. */
  readonly concurrency: number;
  /** The most attempts at one trial in this invocation. */
  readonly attempts: number;
  /** US dollars for the whole run. Default: no cap. */
  readonly maxCost?: number | undefined;
  /** Stops the run at once. */
  readonly signal?: AbortSignal | undefined;
  /** Sees each `system_error` once it is on record. */
  onError?(line: Trial): void;
  /** Sees each line once it is on record. */
  onRecorded?(line: Trial): void;
}

/** Why a run stopped with trials left. */
export interface Stop {
  readonly reason: "interrupted" | "cost" | "fatal" | "outage";
  readonly message: string;
}

const RETRY_PAUSE_MS = 200;

/** So many of one agent's trials in a row may run out of attempts before the run stops, or all in flight if more. */
const MAX_OUTAGE = 20;

/** Plays trials and records every attempt. What the executor or the writer throws ends the rest, and is rethrown. */
export function runTrials(trials: Iterator<PendingTrial>, schedule: Schedule): Promise<Stop | undefined> {
  return new Scheduler(schedule).run(trials);
}

class Scheduler {
  private stop: Stop | undefined;
  private crash: { readonly error: unknown } | undefined;
  /** The first agent in whose trials, in this invocation, a cost was unknown. */
  private unpriced: string | undefined;
  private readonly inFlight = new Set<AbortController>();
  private readonly errorsInARow = new Map<string, number>();

  constructor(private readonly schedule: Schedule) {}

  async run(trials: Iterator<PendingTrial>): Promise<Stop | undefined> {
    const { concurrency, signal } = this.schedule;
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
        await this.settle(next.value);
        // Scripted agents never wait for anything, and would leave signals and timers no turn.
        await yieldTurn();
      }
    } catch (error) {
      this.crash ??= { error };
      this.halt({ reason: "fatal", message: "" });
    }
  }

  private halt(stop: Stop): void {
    this.stop ??= stop;
    for (const attempt of this.inFlight) attempt.abort();
  }

  private async settle({ load, ...trial }: PendingTrial): Promise<void> {
    const { writer, progress, attempts } = this.schedule;
    const failedBefore = Boolean(writer.ledger.get(trial)?.errors);
    let saved = await load?.();
    for (let tries = 1; !this.stop && !this.overBudget(); tries++) {
      const line = await this.attempt({ ...trial, attempt: (writer.ledger.get(trial)?.attempts ?? 0) + 1, saved });
      if (isScored(line.verdict)) this.errorsInARow.delete(trial.model);
      if (line.verdict !== "system_error") return;
      if (tries >= attempts || this.stop) {
        progress.errors++;
        // Trials that fail for reasons of their own must not keep a resumed run from reaching the rest.
        if (!failedBefore && line.stage !== "task") this.noteOutage(line);
        return;
      }
      if (saved || line.stage === "judge") saved = withoutSpend(saved ?? line);
      if (line.stage !== "task") await sleep(RETRY_PAUSE_MS * Math.min(tries, 5));
    }
  }

  private async attempt(job: TrialJob): Promise<Trial> {
    const { executor, writer, progress, onError, onRecorded } = this.schedule;
    const control = new AbortController();
    let reported = 0;
    // The cap ends a trial between two requests, so that all that was spent is known and on record.
    const spent = (costUsd: number | null): void => {
      if (costUsd === null) this.unpriced ??= job.model;
      progress.spentUsd += (costUsd ?? reported) - reported;
      reported = costUsd ?? reported;
      if (this.overBudget()) control.abort();
    };
    this.inFlight.add(control);
    const { trial, briefing, fatal } = await executor.run(job, { signal: control.signal, spent });
    this.inFlight.delete(control);
    progress.spentUsd -= reported;

    const usage = Object.values(trial.usage);
    if (usage.some(({ cost_usd }) => cost_usd === null)) this.unpriced ??= job.model;
    const worthKeeping = trial.verdict !== "interrupted" || usage.some(({ requests }) => requests > 0);
    if (worthKeeping) {
      progress.add(trial, writer.append(trial, briefing));
      onRecorded?.(trial);
    }
    if (fatal) this.stop ??= { reason: "fatal", message: `Stopped: ${trial.error}` };
    else if (trial.verdict === "system_error") onError?.(trial);
    return trial;
  }

  private overBudget(): boolean {
    const { maxCost, progress } = this.schedule;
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
    if (count <= Math.max(MAX_OUTAGE, this.schedule.concurrency)) return;
    this.stop ??= { reason: "outage", message: `Stopped after ${count} errors in a row for ${model}: ${error}` };
  }
}
