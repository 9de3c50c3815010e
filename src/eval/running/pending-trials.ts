import type { FaultPlan } from "../../episode/index.js";
import { NO_USAGE } from "../../models/index.js";
import { isScored, type RunWriter, readTrialAt, recordedUsage, type Trial } from "../../runs/index.js";
import { judgesClaims } from "../claims.js";
import type { TrialJob } from "./executor.js";

/** A trial that has no pass or fail yet. */
export interface PendingTrial extends Omit<TrialJob, "attempt" | "saved"> {
  /** Reads the episode to grade, where one has been played already. */
  readonly load?: (() => Promise<Trial>) | undefined;
}

const NOTHING = recordedUsage(NO_USAGE);

/** An episode to be judged again. Its own line has its spend, and reports add up every line. */
export function withoutSpend(trial: Trial): Trial {
  return { ...trial, usage: { agent: NOTHING, user: NOTHING, judge: NOTHING } };
}

/**
 * What is left of a run's plan, made one at a time. A repetition is finished for every task and agent before the
 * next starts, so a run that stops early has comparable figures.
 */
export function* pendingTrials({ manifest, ledger, dir }: RunWriter, faults?: FaultPlan): Generator<PendingTrial> {
  const { repetitions, tasks, models } = manifest;
  const judgeClaims = judgesClaims(manifest) || undefined;
  for (let repetition = 1; repetition <= (repetitions ?? 0); repetition++) {
    for (const { uid, scenario } of tasks ?? []) {
      for (const { id } of models) {
        const key = { model: id, task_uid: uid, repetition };
        const standing = ledger.get(key);
        if (isScored(standing?.verdict)) continue;
        // Playing it again would give a second roll of the dice to just the trials whose state was right.
        const load = standing?.stage === "judge" ? () => readTrialAt(dir, standing.span).then(withoutSpend) : undefined;
        yield { ...key, scenario, faults: faults && { ...faults, seed: repetition }, judgeClaims, load };
      }
    }
  }
}
