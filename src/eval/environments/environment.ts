import type { ActorUsage, EpisodeRecord } from "../../episode/index.js";
import type { StageError } from "../../errors/index.js";
import type { Manifest, Trial } from "../../runs/index.js";
import type { Agent, AgentHandle } from "../agents/agent.js";
import type { ClaimsResult } from "../claims.js";
import type { Selection } from "../planning/select-tasks.js";
import type { TrialJob } from "../running/executor.js";

/** One episode from the evaluator's side. */
export interface TrialEpisode {
  /** Undefined when the episode failed to start. */
  readonly seat: AgentHandle | undefined;
  /** What the user and the judge have used, as far as is known here. */
  readonly spend: ActorUsage;
  /** Ends the episode if the agent has not, with `failure` if there is one, and gives its record. Never throws. */
  conclude(failure?: StageError): Promise<EpisodeRecord>;
  /** Drops the episode, also in the middle of an action. `conclude` then gives what is known of it. */
  abandon(): Promise<void>;
}

/** Where episodes run: in this process, or on a server. */
export interface Environment {
  /** The most episodes that may be open at once. */
  readonly capacity: number;
  /** The manifest of a run of the selected tasks, still without agents and repetitions. Throws `InputError`. */
  plan(selection: Selection, promptFiles?: readonly string[]): Promise<Manifest>;
  /** Throws `InputError` unless what its episodes depend on answers, and keeps that many at once apart. */
  checkReady(concurrency?: number): Promise<void>;
  /** When the backend fails to start, the episode has already ended and `seat` is undefined. */
  start(job: TrialJob, agent: Agent, signal: AbortSignal): Promise<TrialEpisode>;
  /** Grades a saved episode again. The judge's usage in the record is that of this grading alone. */
  grade(saved: Trial, signal: AbortSignal): Promise<EpisodeRecord>;
  /** Has the judge read a graded episode's replies against its effects. Never throws. */
  judgeClaims(graded: Trial, signal: AbortSignal): Promise<ClaimsResult>;
}

/** An episode that was over before it began. */
export function unstartedEpisode(record: EpisodeRecord): TrialEpisode {
  return { seat: undefined, spend: record.usage, conclude: async () => record, abandon: async () => {} };
}
