import type { FaultPlan } from "../episode/index.js";
import type { AgentPrompt, Trial, TrialKey } from "../runs/index.js";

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
