import type { Failures, Figures, ModelSummary, Section } from "../report/index.js";
import type { Json, JsonObject } from "../world/index.js";

// The data that the report's pages are given. The browser loads this file too, so it imports only types.

export const SCORE_KEYS = [
  "task_count",
  "planned",
  "scored",
  "passed",
  "errors",
  "not_run",
  "pass_at_1",
  "pass_at_1_interval",
  "pass_at_1_so_far",
  "tasks_scored",
  "so_far",
  "pass_at_k",
  "pass_all_k",
] as const;

export type Score = Pick<Figures, (typeof SCORE_KEYS)[number]>;
type NamedScore = Score & { readonly name: string };

export interface PageModel
  extends Score,
    Pick<ModelSummary, "model" | "kind" | "label" | "repetitions" | "cost_usd" | "cost_per_success_usd"> {
  /** The `id` of one of `runs`. */
  readonly run: string;
  readonly settings: Json | null;
  readonly levels: readonly NamedScore[];
  readonly scenarios: readonly NamedScore[];
  readonly tags: readonly NamedScore[];
  readonly failures: Failures | null;
  /** For each of `tasks`, one character for each repetition: see cells.ts. Null for a script in a public report. */
  readonly cells: readonly string[] | null;
}

export interface PageTask {
  readonly uid: string;
  readonly scenario: string;
  readonly level: number;
  readonly tags: readonly string[];
}

export interface PageRun {
  /** The run's id in links. It doesn't depend on the order of the folders. */
  readonly id: string;
  readonly name: string;
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly settings: JsonObject | null;
}

/** How two runs differ. `a` and `b` are their ids. */
export interface RunPair {
  readonly a: string;
  readonly b: string;
  /** How their tasks differ. Empty when their figures are comparable. */
  readonly unlike: readonly string[];
  readonly differences: readonly string[] | null;
}

/** How the prompts of two agents differed, with a section for each difference. `a` and `b` are their labels. */
export interface PromptPair {
  readonly a: string;
  readonly b: string;
  readonly sections: readonly Section[];
}

/** The message of an infrastructure error, and how many attempts ended with it. */
export type ErrorCause = readonly [text: string, attempts: number];

/** The failed trials that have one cause. `model` and `task` are indexes into `models` and `tasks`. */
export interface PageCause {
  readonly name: string;
  readonly trials: readonly (readonly [model: number, task: number, repetition: number])[];
}

/**
 * How a report is delivered: live from `view`, as a file that holds `kept` of the `recorded` trials in full, or as a
 * public file with scores only.
 */
export type ReportMode =
  /** `readings` grows when a run had to be read from its start again, so that any trial may have changed. */
  | { readonly kind: "live"; readonly revision: string; readonly readings: number }
  | { readonly kind: "file"; readonly kept: number; readonly recorded: number }
  | { readonly kind: "public" };

export interface ReportData {
  /** How this report is delivered. */
  readonly edition: ReportMode;
  readonly title: string;
  /** The best first. */
  readonly models: readonly PageModel[];
  readonly tasks: readonly PageTask[];
  readonly notices: readonly string[];
  readonly unscored: readonly Section[];
  /** The commonest first. */
  readonly errorCauses: readonly ErrorCause[];
  /** The commonest first. */
  readonly failureCauses: readonly PageCause[];
  readonly details: readonly Section[];
  readonly runs: readonly PageRun[];
  readonly pairs: readonly RunPair[];
  /** Only the pairs whose prompts differ. */
  readonly promptPairs: readonly PromptPair[];
}

export interface TrialLocator {
  readonly run: string;
  readonly model: string;
  readonly task: string;
  readonly repetition: number;
}

/**
 * The address of a page or of a JSON document. A document's address is its element id in the single file, and its path
 * under the viewer's `data/`.
 */
export function address(name: string, query: Readonly<Record<string, string | number | undefined>> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, `${value}`])).toString();
  return search ? `${name}?${search.replaceAll("%3A", ":").replaceAll("%2F", "/")}` : name;
}

export const trialAddress = ({ run, model, task, repetition }: TrialLocator): string =>
  address("trial", { run, model, task, repetition });

export const promptAddress = (run: string, hash: string): string => address("prompt", { run, hash });
