import { failureResult } from "../../episode/index.js";
import { StageError } from "../../errors/index.js";
import { NO_USAGE, UNKNOWN_USAGE } from "../../models/index.js";
import { completeRecord, interruptedTrial, type Trial, trialOf } from "../../runs/index.js";
import type { TrialJob } from "../executor.js";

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
