// An invocation is one execution of `eval` or `regrade` on a run folder. A run that is resumed has several.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { formatCount, type Run, readRun } from "../../report/index.js";
import type { RunWriter, Trial } from "../../runs/index.js";
import { DEFAULT_CONCURRENCY, type EvalSettings } from "../settings.js";
import { emitWarning, type Warn } from "../warnings.js";
import type { Executor } from "./executor.js";
import type { PendingTrial } from "./pending-trials.js";
import type { Progress, RunProgress } from "./progress.js";
import { type RunStop, runTrials } from "./scheduler.js";

export interface RunStart {
  readonly dir: string;
  readonly tasks: number;
  /** Kept up to date while the run goes on. */
  readonly progress: RunProgress;
  /** With `queue`, the address of Redis without its password. */
  readonly queue?: string | undefined;
}

/** How a caller follows a run, and stops it. An error that a callback throws stops the run, and is rethrown. */
export interface RunHooks {
  /** Stops the run at once. It can be resumed. */
  readonly signal?: AbortSignal | undefined;
  /** Called once, when the folder is open and before the first trial. */
  readonly onStart?: ((start: RunStart) => void) | undefined;
  /** Called with each attempt once it is saved. */
  readonly onTrial?: ((trial: Trial, progress: RunProgress) => void) | undefined;
  /** Default: `process.emitWarning`. */
  readonly onWarning?: Warn | undefined;
}

/** The trials that one invocation has to play, and what plays and records them. */
export interface RunInvocation {
  readonly trials: Iterator<PendingTrial>;
  readonly executor: Executor;
  readonly writer: RunWriter;
  readonly progress: Progress;
  /** The most trials that the executor can have in flight. */
  readonly capacity: number;
}

/** A run as it is when an invocation returns. */
export interface RunOutcome extends Run {
  /** True if every trial has a pass or fail, and no agent is below `fail_under`. The command then exits with 0. */
  readonly ok: boolean;
  /** The agents whose pass@1 is below `fail_under`. */
  readonly below: readonly string[];
  /** Why the call ended with trials left to play. */
  readonly stop: RunStop | undefined;
}

const MAX_ERRORS_SHOWN = 5;

/** Floating-point error can put a mean just below a `fail_under` that it equals. */
const ROUNDING_TOLERANCE = 1e-12;

export function newRunFolder(): string {
  const time = new Date().toISOString().replace(/:|\..*/g, "");
  return join("runs", `${time}-${randomBytes(2).toString("hex")}`);
}

/** Plays the trials, and warns about the first few distinct errors. */
export function invoke(
  { trials, capacity, ...parts }: RunInvocation,
  { concurrency = DEFAULT_CONCURRENCY, attempts = 3, max_cost: maxCost }: EvalSettings,
  { signal, onTrial, onWarning: warn = emitWarning }: RunHooks,
): Promise<RunStop | undefined> {
  if (concurrency > capacity) warn(`The limits allow ${formatCount(capacity, "trial")} at a time, not ${concurrency}.`);
  const shownErrors = new Set<string | null>();
  const onError = ({ task_uid, stage, error }: Trial): void => {
    if (shownErrors.size >= MAX_ERRORS_SHOWN || shownErrors.has(error)) return;
    shownErrors.add(error);
    warn(`${stage} error in ${task_uid}: ${error}`);
  };
  const limits = { concurrency: Math.min(concurrency, capacity), attempts, maxCost };
  const onRecorded = (line: Trial): void => onTrial?.(line, parts.progress);
  return runTrials(trials, { ...parts, ...limits, signal, onError, onRecorded });
}

export async function outcomeOf(dir: string, stop: RunStop | undefined, settings: EvalSettings): Promise<RunOutcome> {
  const run = await readRun(dir);
  const { models, complete } = run.summary;
  const threshold = (settings.fail_under ?? 0) - ROUNDING_TOLERANCE;
  const below = models.filter(({ pass_at_1 }) => (pass_at_1 ?? 1) < threshold).map(({ model }) => model);
  return { ...run, ok: complete && below.length === 0, below, stop: complete ? undefined : stop };
}
