// The interface that every kind of scenario implements, whether it is a folder or a benchmark.
import type { Actors, User } from "../actors/index.js";
import type { Backend, ToolSpec } from "../backends/index.js";
import type { Event, Message, ToolCall, UserCallsEvent } from "../events/index.js";
import type { Finding, RubricResult } from "../grading/index.js";
import type { Effect, Json, JsonObject } from "../world/index.js";
import type { RecordedCallPlayer, SolverAgent } from "./solver.js";
import type { TurnPolicy } from "./turn-policy.js";

export const SPLITS = ["train", "validation", "test"] as const;
export type Split = (typeof SPLITS)[number];

/**
 * A benchmark may also have a `base` split, which is its default and holds all of its tasks, including those of its
 * other splits.
 */
export const CATALOG_SPLITS = [...SPLITS, "base"] as const;
export type CatalogSplit = (typeof CATALOG_SPLITS)[number];

/**
 * The fields that a task has in every kind of scenario. Only `uid` and `split` may be shown to an agent or its harness.
 */
export interface Task {
  readonly uid: string;
  readonly split: CatalogSplit;
  readonly tags: readonly string[];
  /** What the task tests, in its author's words. */
  readonly description?: string | undefined;
  /** The level of difficulty, from 0 to 5. Default: 0. */
  readonly level?: number | undefined;
  /** The name of the family that generated the task, if one did. */
  readonly family?: string | undefined;
  /** How many turns the agent has. Default: the `turns` limit. */
  readonly maxTurns?: number | undefined;
  /** Whether grading needs a judge. Such a task is refused when no judge is configured. */
  readonly needsJudge: boolean;
  /** The description of the simulated user, if the task has its own. */
  readonly user?: object | undefined;
}

/** A catalog that can be narrowed to the tasks of one family. */
export interface FamilyCatalog<T extends Task = Task> {
  readonly families: readonly string[];
  ofFamily(name: string): Catalog<T>;
}

/** A scenario's tasks. Looking one up may generate it. */
export interface Catalog<T extends Task = Task> {
  /** The splits that have tasks. */
  readonly splits: readonly CatalogSplit[];
  size(split: CatalogSplit): number;
  /** Whether the split generates a task for any index, even one beyond `size`. */
  endless(split: CatalogSplit): boolean;
  uidAt(split: CatalogSplit, index: number): string;
  /** The name of the family of the task at this index, found without generating the task. Private. */
  familyAt?(split: CatalogSplit, index: number): string | undefined;
  get(uid: string): T | undefined;
  /** Explains why `get` doesn't find this UID, when that helps more than a list of similar UIDs would. */
  whyAbsent?(uid: string): string | undefined;
  /**
   * A catalog for each level. Only a scenario's top-level catalog has this, and it may be absent when the scenario has
   * only level 0 and no families.
   */
  readonly levels?: ReadonlyMap<number, Catalog<T> & FamilyCatalog<T>> | undefined;
}

/** The rules for running an episode that differ between kinds of scenario. */
export interface EpisodeRules {
  readonly turns: TurnPolicy;
  /**
   * What happens when the conversation outgrows the model's context: the episode is graded as it is, or counts as an
   * infrastructure failure.
   */
  readonly contextOverflow: "graded" | "system_error";
  /** Whether the instructions end with a line that tells the agent how to end the episode. */
  readonly closingLine: boolean;
  /** Whether training on the tasks is forbidden, which rules out dense rewards and exports for fine-tuning. */
  readonly evaluationOnly: boolean;
  /**
   * Whether the user has to be played by a model. The tasks then have no scripted user, so without a model the agent's
   * first message ends the episode.
   */
  readonly needsUserModel?: boolean | undefined;
}

/** Everything that grading needs from an episode, whether it has just ended or is read from a saved trial. */
export interface GradingInput {
  readonly effects: readonly Effect[];
  readonly events: readonly Event[];
  /** The calls that the user made with its own tools. Default: none. */
  readonly userCalls?: readonly UserCallsEvent[] | undefined;
  /** The public part of `events`. */
  readonly transcript: readonly Message[];
  /** The agent's last reply, which rubrics ask about. */
  readonly reply: string;
  readonly finishReason: string;
  /** Any other data that this kind of scenario grades, as `EpisodeSetup.evidence` returned it. */
  readonly evidence?: Json | undefined;
}

/** The result of grading an episode. */
export interface Grade {
  readonly passed: boolean;
  readonly findings: readonly Finding[];
  readonly rubrics: readonly RubricResult[];
  /** The partial credit, from 0 to 1. It is 1 only for a pass. */
  readonly progress: number;
  /** Whether the records are right, leaving conduct and rubrics aside. Default: `passed`. */
  readonly stateRight?: boolean | undefined;
  /** The expected outcome that the effects were compared with. Reports show it beside them. */
  readonly expected: Json;
  /** Short, stable labels that reports count, such as `ids_only`. */
  readonly flags?: readonly string[] | undefined;
  /** Why the episode failed, when its findings and rubrics don't explain that. */
  readonly detail?: string | undefined;
  /** The parts of a benchmark's own reward, by name. */
  readonly components?: Readonly<Record<string, number>> | undefined;
  /** The result as a benchmark's own evaluator wrote it, for export in its format. */
  readonly native?: Json | undefined;
  /** What the episode changed, if grading derives that from the log. Default: the effects that the backend reported. */
  readonly effects?: readonly Effect[] | undefined;
}

/** What a scenario provides to start one episode: the prompts, the backend and the user. */
export interface EpisodeSetup {
  readonly request: string;
  readonly systemInstructions: string;
  /** Further instructions for the agent, which follow the system instructions. */
  readonly botInstructions?: string | undefined;
  /** The conversation before the agent's first turn, ending with the request. Default: the request alone. */
  readonly history?: readonly Message[] | undefined;
  /**
   * A message with which the agent opens the conversation. The user's answer to it becomes the request, and `request`
   * is used only if there is no user.
   */
  readonly greeting?: string | undefined;
  readonly backend: Backend;
  /** Calls one of the user's own tools. The agent sees neither these calls nor their results. */
  readonly callAsUser?: Backend["call"] | undefined;
  /** The simulated user. Without one, the agent's first message ends the episode. */
  readonly user?: User | undefined;
  /** How many messages the user answers. Default: no limit. */
  readonly userTurns?: number | undefined;
  /** Tools that end the episode. When a batch includes one of them, none of its calls run. */
  readonly endTurnTools?: ReadonlySet<string> | undefined;
  /** Turns a tool's result into a message to the user, for tools that reply to the user directly. */
  directResponse?(call: ToolCall, content: string): string | undefined | Promise<string | undefined>;
  /** Collects `GradingInput.evidence`. It is called once, at the end, with the result of `backend.effects()`. */
  evidence?(effects: readonly Effect[]): Promise<Json>;
}

export interface OpenOptions {
  /** The models that this episode may use. The scenario chooses the user from them. */
  readonly actors: Actors;
  /** How long a backend may take to start, answer a call or return its state. */
  readonly toolTimeoutMs: number;
  /** Writes to the operator's log. The message must hold nothing private. */
  warn(message: string): void;
}

/**
 * A set of tasks with their tools and grading. Episodes, runs and the server use every scenario through this interface.
 */
export interface Scenario<T extends Task = Task> {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  /** The SHA-256 of everything that defines the scenario. */
  readonly hash: string;
  /**
   * Like `hash`, but leaves out the instructions and the given files, so that runs which differ only in their prompts
   * can be compared.
   */
  hashWithoutPrompts?(promptFiles: readonly string[]): string;
  /** The real path from which the scenario can be loaded again. Absent when its name is enough. */
  readonly source?: string | undefined;
  /** The agent's instructions at level 0, if they are the same for every task. */
  readonly instructions: string;
  /** The agent's instructions at a level. Absent when the scenario has only level 0. */
  instructionsAt?(level: number): string;
  readonly rules: EpisodeRules;
  /** Extra fields for a run's manifest. Reports repeat the field `notices`, which is a list of sentences. */
  readonly provenance: JsonObject;
  /** The reasons, if any, why a run of exactly these tasks can't be compared with a published score. */
  departures?(uids: ReadonlySet<string>): readonly string[];
  /** Whether each episode holds child processes, and so counts against the limit on such episodes. */
  readonly usesProcesses: boolean;
  /** Whether only one episode can be open at a time, while the others wait. Default: false. */
  readonly exclusive?: boolean;
  readonly catalog: Catalog<T>;
  /** The tools at a level (default: 0), for listing them before any episode has started. */
  listTools(level?: number): Promise<readonly ToolSpec[]>;
  /** Inspects the extra keys of a reset request, and throws InputError for any that this scenario knows and refuses. */
  checkReset?(keys: JsonObject): void;
  /** Starts the backend and the user for one episode of a task. */
  open(task: T, options: OpenOptions): EpisodeSetup | Promise<EpisodeSetup>;
  grade(task: T, gradingInput: GradingInput, actors: Actors): Grade | Promise<Grade>;
  /** Plays the task's known solution, and returns the agent's last reply if the solution has one. */
  solve(task: T, agent: SolverAgent, player: RecordedCallPlayer): Promise<string | undefined>;
  /** Checks that each backend starts, and stops it again. Throws if one doesn't. */
  probe(): Promise<void>;
  close(): Promise<void>;
}
