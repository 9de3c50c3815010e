// The interface between the scheduler and whatever plays the trials: this process, worker processes or a queue.
import { type FaultPlan, failureResult } from "../../episode/index.js";
import { StageError } from "../../errors/index.js";
import { NO_USAGE, UNKNOWN_USAGE } from "../../models/index.js";
import {
  type AgentPrompt,
  completeRecord,
  interruptedTrial,
  type Trial,
  type TrialKey,
  trialOf,
} from "../../runs/index.js";

/**
 * One attempt at a trial. It is plain JSON without secrets, so that it can be sent to a worker. `model` is an agent's
 * id.
 */
export interface TrialJob extends TrialKey {
  readonly scenario: string;
  readonly attempt: number;
  readonly faults?: FaultPlan | undefined;
  /** If true, the judge also compares the replies with the effects. Default: false. */
  readonly judgeClaims?: boolean | undefined;
  /** Grade this saved episode instead of playing one. */
  readonly saved?: Trial | undefined;
}

/** The outcome of a job, which is plain JSON too. */
export interface TrialResult {
  readonly trial: Trial;
  readonly agentPrompt?: AgentPrompt | undefined;
  /** True if the failure will repeat until a person fixes it, so that the run should stop. */
  readonly fatal?: boolean | undefined;
}

export interface JobMonitor {
  /** When it aborts, the job ends soon, as `interrupted` unless it has a pass or fail. */
  readonly signal: AbortSignal;
  /**
   * Reports the attempt's cost so far in US dollars, or null if unknown. It is called before more is spent, and may
   * abort `signal`.
   */
  reportCost(costUsd: number | null): void;
}

/** Plays jobs, many at once. A trial that fails is returned like any other, and anything thrown stops the run. */
export interface Executor {
  run(job: TrialJob, monitor: JobMonitor): Promise<TrialResult>;
}

/** A trial is given up once this many workers have died while playing it, since it may be what kills them. */
export const MAX_LOST_WORKERS = 3;

/**
 * The record of a job that no worker returned a result for: an error if there is a `failure`, and otherwise
 * interrupted.
 */
export function lostTrial(job: TrialJob, scenarioHash: string, costUsd: number | null, failure?: string): Trial {
  const known = { scenario: job.scenario, scenarioHash, taskUid: job.task_uid };
  // Only the last cost that the worker reported is known.
  const usage = costUsd === 0 ? NO_USAGE : { ...UNKNOWN_USAGE, requests: 1, costUsd };
  const attempt = { model: job.model, repetition: job.repetition, attempt: job.attempt, usage };
  if (failure === undefined) return interruptedTrial(known, attempt);
  return trialOf(completeRecord({ ...known, ...failureResult(new StageError("backend", failure)) }), attempt);
}
