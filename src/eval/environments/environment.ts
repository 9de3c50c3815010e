import type { ActorUsage, EpisodeRecord } from "../../episode/index.js";
import type { StageError } from "../../errors/index.js";
import type { Manifest, Trial } from "../../runs/index.js";
import type { Agent, AgentHandle } from "../agents/agent.js";
import type { ClaimsResult } from "../claims.js";
import type { Selection } from "../planning/select-tasks.js";
import type { TrialJob } from "../running/executor.js";

/** The evaluator's interface to one episode. */
export interface TrialEpisode {
  /** The agent's interface to it. Undefined when the episode failed to start. */
  readonly handle: AgentHandle | undefined;
  /** The usage of the user's and the judge's models, as far as this process knows it. */
  readonly actorUsage: ActorUsage;
  /** Ends the episode if it is still open, with `failure` if there is one, and returns its record. Never throws. */
  conclude(failure?: StageError): Promise<EpisodeRecord>;
  /** Drops the episode, even in the middle of an action. `conclude` then returns what is known of it. */
  abandon(): Promise<void>;
}

/** Where episodes run: in this process, or on a server. */
export interface Environment {
  /** The most episodes that may be open at once. */
  readonly capacity: number;
  /**
   * Builds the manifest for the selected tasks, without agents or repetitions. Throws `InputError` for a bad selection.
   */
  plan(selection: Selection, promptFiles?: readonly string[]): Promise<Manifest>;
  /**
   * Throws `InputError` if something that episodes depend on doesn't answer, or if concurrent episodes would share
   * state.
   */
  checkReady(concurrency?: number): Promise<void>;
  /** Starts an episode. When the backend fails to start, the episode has already ended and `handle` is undefined. */
  start(job: TrialJob, agent: Agent, signal: AbortSignal): Promise<TrialEpisode>;
  /** Grades a saved episode again. The judge's usage in the record is that of this grading alone. */
  grade(saved: Trial, signal: AbortSignal): Promise<EpisodeRecord>;
  /** Has the judge compare a graded episode's replies with its effects. Never throws. */
  judgeClaims(graded: Trial, signal: AbortSignal): Promise<ClaimsResult>;
}

/** Wraps the record of an episode that failed to start. */
export function unstartedEpisode(record: EpisodeRecord): TrialEpisode {
  return { handle: undefined, actorUsage: record.usage, conclude: async () => record, abandon: async () => {} };
}
