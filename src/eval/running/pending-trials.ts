import type { FaultPlan } from "../../episode/index.js";
import { NO_USAGE } from "../../models/index.js";
import { type RunWriter, readTrialAt, type Trial, toRecordedUsage, unscoredTrials } from "../../runs/index.js";
import { judgesClaims } from "../claims.js";
import type { TrialJob } from "./executor.js";

/** A trial that has no pass or fail yet. */
export interface PendingTrial extends Omit<TrialJob, "attempt" | "saved"> {
  /** Set if the episode has been played already, and only needs grading. It reads that episode. */
  readonly load?: (() => Promise<Trial>) | undefined;
}

const ZERO_USAGE = toRecordedUsage(NO_USAGE);

/**
 * A copy of a trial with no usage, to be graded again. Reports add up every line, and the original has the usage
 * already.
 */
export function withoutUsage(trial: Trial): Trial {
  return { ...trial, usage: { agent: ZERO_USAGE, user: ZERO_USAGE, judge: ZERO_USAGE } };
}

/**
 * Yields the trials that a run has yet to score. Each repetition is started for every task and agent before the next,
 * so a run that stops early has comparable figures.
 */
export function* pendingTrials({ manifest, ledger, dir }: RunWriter, faults?: FaultPlan): Generator<PendingTrial> {
  const judgeClaims = judgesClaims(manifest) || undefined;
  for (const trial of unscoredTrials(manifest, ledger)) {
    const status = ledger.get(trial);
    // After a judge's failure the saved episode is graded again. The judge is asked only when the records are right, so
    // playing the trial anew would give only good episodes another chance to fail, and bias the score.
    const load = status?.stage === "judge" ? () => readTrialAt(dir, status.span).then(withoutUsage) : undefined;
    yield { ...trial, faults: faults && { ...faults, seed: trial.repetition }, judgeClaims, load };
  }
}
