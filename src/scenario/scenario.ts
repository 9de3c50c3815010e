import type { Actors, User } from "../actors/index.js";
import type { Backend, ToolSpec } from "../backends/index.js";
import type { Event, Message, ToolCall, UserCallsEvent } from "../events/index.js";
import type { Finding, RubricResult } from "../grading/index.js";
import type { Effect, Json, JsonObject } from "../world/index.js";
import type { BothSides, SolverAgent } from "./solver.js";
import type { TurnPolicy } from "./turn-policy.js";

export const SPLITS = ["train", "validation", "test"] as const;
export type Split = (typeof SPLITS)[number];

/** A benchmark may also have `base`, which holds all of its tasks, those of its other splits too, and is its default. */
export const CATALOG_SPLITS = [...SPLITS, "base"] as const;
export type CatalogSplit = (typeof CATALOG_SPLITS)[number];

/** What every kind of scenario says of a task. Private, but for `uid` and `split`. */
export interface Task {
  readonly uid: string;
  readonly split: CatalogSplit;
  readonly tags: readonly string[];
  /** What it tests, in its author's words. */
  readonly description?: string | undefined;
  /** Default: 0. */
  readonly level?: number | undefined;
  /** Set when a family made it. */
  readonly family?: string | undefined;
  /** Default: the `turns` limit. */
  readonly maxTurns?: number | undefined;
  /** Grading asks a judge, so the task is refused where there is none. */
  readonly needsJudge: boolean;
  /** Private. Set where the task itself says who answers the agent. */
  readonly user?: object | undefined;
}

export interface FamilyCatalog<T extends Task = Task> {
  readonly families: readonly string[];
  ofFamily(name: string): Catalog<T>;
}

/** A scenario's tasks. Looking one up may generate it. */
export interface Catalog<T extends Task = Task> {
  /** The splits that have tasks. */
  readonly splits: readonly CatalogSplit[];
  size(split: CatalogSplit): number;
  /** Whether the split makes a new task for any index, `size` notwithstanding. */
  endless(split: CatalogSplit): boolean;
  uidAt(split: CatalogSplit, index: number): string;
  /** The family that makes this task, found without making it. Private. */
  familyAt?(split: CatalogSplit, index: number): string | undefined;
  get(uid: string): T | undefined;
  /** Why `get` has no such task, where that helps more than the nearest UIDs. */
  whyAbsent?(uid: string): string | undefined;
  /** The tasks of each level, on a scenario's own catalog. Absent when there is only level 0, with no families. */
  readonly levels?: ReadonlyMap<number, Catalog<T> & FamilyCatalog<T>> | undefined;
}

/** Where kinds of scenario differ in how an episode runs. */
export interface EpisodeRules {
  readonly turns: TurnPolicy;
  /** A conversation that outgrows the model's context is graded as it stands, or is an infrastructure failure. */
  readonly contextOverflow: "graded" | "system_error";
  /** The instructions close with a line on how to end the episode. */
  readonly closingLine: boolean;
  /** The data may not be trained on: no dense reward and no export for fine-tuning. */
  readonly evaluationOnly: boolean;
  /** Its tasks have no scripted user, so without a model for that part an agent's first message ends them. */
  readonly needsUserModel?: boolean | undefined;
}

/** What an episode leaves: all that grading needs, then or later from a saved trial. */
export interface GradingInput {
  readonly effects: readonly Effect[];
  readonly events: readonly Event[];
  /** What the user did with its own tools. Default: nothing. */
  readonly userCalls?: readonly UserCallsEvent[] | undefined;
  /** The public part of `events`. */
  readonly transcript: readonly Message[];
  /** The agent's last reply, which rubrics ask about. */
  readonly reply: string;
  readonly finishReason: string;
  /** Anything else that this kind of scenario grades on. */
  readonly evidence?: Json | undefined;
}

export interface Grade {
  readonly passed: boolean;
  readonly findings: readonly Finding[];
  readonly rubrics: readonly RubricResult[];
  /** From 0 to 1, and 1 only on a pass. */
  readonly progress: number;
  /** Whether the records alone are right. Default: `passed`. */
  readonly stateRight?: boolean | undefined;
  /** The outcome that the effects were compared with, for showing beside them. */
  readonly expected: Json;
  /** Short stable words that reports count, such as `ids_only`. */
  readonly flags?: readonly string[] | undefined;
  /** Why it failed, where findings and rubrics don't say. */
  readonly detail?: string | undefined;
  /** The parts of a benchmark's own reward, by name. */
  readonly components?: Readonly<Record<string, number>> | undefined;
  /** The result as a benchmark's own evaluator wrote it, for export in its format. */
  readonly native?: Json | undefined;
  /** What the episode changed, where grading works that out from the log. Default: what the backend gave. */
  readonly effects?: readonly Effect[] | undefined;
}

/** Everything that one episode is played with. */
export interface EpisodeSetup {
  readonly request: string;
  readonly systemInstructions: string;
  readonly botInstructions?: string | undefined;
  /** The conversation before the agent's first turn, ending with the request. Default: the request alone. */
  readonly history?: readonly Message[] | undefined;
  /** The agent opens with this, and the user's answer is the request. Without a user, `request` stands in. */
  readonly greeting?: string | undefined;
  readonly backend: Backend;
  /** The user's own tools. The agent sees neither these calls nor their results. */
  readonly callAsUser?: Backend["call"] | undefined;
  /** Without one, the agent's first message ends the episode. */
  readonly user?: User | undefined;
  /** How many messages the user answers. Default: no limit. */
  readonly userTurns?: number | undefined;
  /** A batch that holds one of these tools ends the episode, and nothing in it runs. */
  readonly endTurnTools?: ReadonlySet<string> | undefined;
  /** Words a tool's result as a message to the user, for the tools that do so. */
  directResponse?(call: ToolCall, content: string): string | undefined | Promise<string | undefined>;
  /** Called once at the end, with what `backend.effects()` gave. */
  evidence?(effects: readonly Effect[]): Promise<Json>;
}

export interface OpenOptions {
  /** The models available to this episode, to choose its user by. */
  readonly actors: Actors;
  /** How long a backend may take to start, answer or give its state. */
  readonly toolTimeoutMs: number;
  /** For the operator's log. Takes nothing private. */
  warn(message: string): void;
}

/** What the episode machine, the server and the evaluator need of a scenario, wherever it comes from. */
export interface Scenario<T extends Task = Task> {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  /** SHA-256 of everything that defines it. */
  readonly hash: string;
  /** The same without its instructions and these files, so that runs which differ only in prompts compare. */
  hashWithoutPrompts?(promptFiles: readonly string[]): string;
  /** The real path to load it from again. Absent where its name is enough. */
  readonly source?: string | undefined;
  /** The public instructions of level 0, where every task has the same. */
  readonly instructions: string;
  /** Absent where there is only level 0. */
  instructionsAt?(level: number): string;
  readonly rules: EpisodeRules;
  /** Further facts for a run's manifest. `notices`, a list of sentences, is repeated in reports. */
  readonly provenance: JsonObject;
  /** Why a run of just these tasks compares with no published score. */
  departures?(uids: ReadonlySet<string>): readonly string[];
  /** Each episode holds child processes, and counts against the limit on those. */
  readonly usesProcesses: boolean;
  /** Its episodes are played one at a time, and any other waits for its turn. Default: false. */
  readonly exclusive?: boolean;
  readonly catalog: Catalog<T>;
  /** The tools to list before any reset. Default: those of level 0. */
  listTools(level?: number): Promise<readonly ToolSpec[]>;
  /** Throws InputError for reset keys, beyond the usual ones, that this scenario knows and refuses. */
  checkReset?(keys: JsonObject): void;
  open(task: T, options: OpenOptions): EpisodeSetup | Promise<EpisodeSetup>;
  grade(task: T, remains: GradingInput, actors: Actors): Grade | Promise<Grade>;
  /** Plays the task's known solution. A string that it returns is the last reply. */
  solve(task: T, agent: SolverAgent, sides: BothSides): Promise<string | undefined>;
  /** Starts and stops each backend, and throws what went wrong. */
  probe(): Promise<void>;
  close(): Promise<void>;
}
