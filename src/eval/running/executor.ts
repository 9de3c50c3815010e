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

/** One attempt at a trial. Plain JSON, without secrets, so that it can travel. `model` is an agent's id. */
export interface TrialJob extends TrialKey {
  readonly scenario: string;
  readonly attempt: number;
  readonly faults?: FaultPlan | undefined;
  /** The judge also reads the replies against the effects. Default: false. */
  readonly judgeClaims?: boolean | undefined;
  /** Grade this saved episode instead of playing one. */
  readonly saved?: Trial | undefined;
}

/** What came of a job. Plain JSON too. */
export interface TrialResult {
  readonly trial: Trial;
  readonly briefing?: AgentPrompt | undefined;
  /** The failure will repeat until a person acts, so the run should stop. */
  readonly fatal?: boolean | undefined;
}

export interface JobWatch {
  /** When it aborts, the job ends soon, as `interrupted` unless it has a pass or fail. */
  readonly signal: AbortSignal;
  /** Takes the attempt's cost so far in US dollars, null if unknown, before more is spent. It may abort `signal`. */
  spent(costUsd: number | null): void;
}

/** Turns jobs into trial lines, many at once. A failed trial is a line; whatever is thrown stops the run. */
export interface Executor {
  run(job: TrialJob, watch: JobWatch): Promise<TrialResult>;
}

/** A trial that has been under this many dying workers may be what kills them. */
export const MAX_LOST_WORKERS = 3;

/** The line for a job that no worker reported on: an error if there is a `failure`, or else interrupted. */
export function lostTrial(job: TrialJob, scenarioHash: string, costUsd: number | null, failure?: string): Trial {
  const known = { scenario: job.scenario, scenarioHash, taskUid: job.task_uid };
  // All that is known is what it last said it had cost.
  const usage = costUsd === 0 ? NO_USAGE : { ...UNKNOWN_USAGE, requests: 1, costUsd };
  const attempt = { model: job.model, repetition: job.repetition, attempt: job.attempt, usage };
  if (failure === undefined) return interruptedTrial(known, attempt);
  return trialOf(completeRecord({ ...known, ...failureResult(new StageError("backend", failure)) }), attempt);
}
