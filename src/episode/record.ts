import type { Stage } from "../errors/index.js";
import type { Finding, RubricResult } from "../grading/index.js";
import type { Usage } from "../models/index.js";
import type { GradingInput } from "../scenario/index.js";
import type { Json } from "../world/index.js";

export const VERDICTS = ["pass", "fail", "system_error"] as const;
type Verdict = (typeof VERDICTS)[number];

/**
 * The parts of a reward. `state` and `conduct` are 1 or 0, and the last three count findings. A benchmark adds its own.
 */
export type Components = Readonly<
  Record<"state" | "conduct" | "progress" | "missing" | "wrong" | "extra", number> & Record<string, number>
>;

/** How an episode ended. It holds only what a client may know. */
export interface Ending {
  readonly verdict: Verdict;
  readonly finishReason: string;
  /** 1 or 0, or the progress where that was asked for. 0 on a `system_error`. */
  readonly reward: number;
  /** Set on a `system_error`. */
  readonly stage?: Stage | undefined;
  /** Set if the episode was graded and the client asked for components. */
  readonly components?: Components | undefined;
}

/** Everything about a finished episode. Private: for the operator alone. */
export interface EpisodeRecord extends Ending, GradingInput {
  readonly episodeId: string;
  readonly scenario: string;
  readonly scenarioHash: string;
  readonly taskUid: string;
  readonly tags: readonly string[];
  /** The cause of a `system_error`. */
  readonly error?: string | undefined;
  /** The failure will repeat until a person acts (a bad key, spent quota), so a run should stop. */
  readonly fatal?: boolean | undefined;
  readonly findings: readonly Finding[];
  readonly rubrics: readonly RubricResult[];
  readonly expected: Json;
  readonly flags: readonly string[];
  readonly detail?: string | undefined;
  /** The parts of a benchmark's own reward, whether or not the client asked for components. */
  readonly rewardParts?: Readonly<Record<string, number>> | undefined;
  /** The result as a benchmark's own evaluator wrote it. */
  readonly native?: Json | undefined;
  readonly turns: number;
  readonly user: "scripted" | "model" | "none";
  readonly unmatchedQuestions: number;
  readonly usage: { readonly user: Usage; readonly judge: Usage };
}

/** The flags for trouble with the model that plays the user. */
export const USER_FLAGS = ["unreadable_user_model"] as const;
