import type { Section } from "../report/document.js";
import type { Failures, Figures, ModelSummary } from "../report/summary.js";
import type { JsonObject } from "../world/json.js";

// What the report's pages are given. The browser loads this module too, so it imports only types.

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
] as const;

export type Score = Pick<Figures, (typeof SCORE_KEYS)[number]>;
type NamedScore = Score & { readonly name: string };

export interface PageModel
  extends Score,
    Pick<ModelSummary, "model" | "kind" | "label" | "repetitions" | "pass_at_k" | "pass_all_k" | "cost_usd"> {
  /** An index into `runs`. */
  readonly run: number;
  readonly scenarios: readonly NamedScore[];
  readonly tags: readonly NamedScore[];
  readonly failures: Failures | null;
  /** For each of `tasks`, a character a repetition: see cells.ts. Null where they are withheld. */
  readonly cells: readonly string[] | null;
}

export interface PageTask {
  readonly uid: string;
  readonly scenario: string;
  readonly tags: readonly string[];
}

export interface PageRun {
  readonly name: string;
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly settings: JsonObject | null;
}

/** How two runs differ. `a` and `b` are indexes into `runs`. */
export interface RunPair {
  readonly a: number;
  readonly b: number;
  /** Why their figures can't be set side by side. */
  readonly unlike: readonly string[];
  readonly differences: readonly string[] | null;
}

/** The words of an infrastructure error, and how many attempts ended in them. */
export type Cause = readonly [text: string, attempts: number];

export type Edition =
  | { readonly kind: "live"; readonly revision: string }
  | { readonly kind: "file"; readonly kept: number; readonly recorded: number }
  | { readonly kind: "public" };

export interface ReportData {
  readonly edition: Edition;
  readonly title: string;
  /** The best first. */
  readonly models: readonly PageModel[];
  readonly tasks: readonly PageTask[];
  readonly notices: readonly string[];
  readonly unscored: readonly Section[];
  /** The commonest first. */
  readonly causes: readonly Cause[];
  readonly details: readonly Section[];
  readonly runs: readonly PageRun[];
  readonly pairs: readonly RunPair[];
}

export interface TrialAddress {
  readonly run: number;
  readonly model: string;
  readonly task: string;
  readonly repetition: number;
}

/** Names a page or a document. A document's name is its id in the single file, and its path under the viewer's `data/`. */
export function address(name: string, query: Readonly<Record<string, string | number | undefined>> = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, `${value}`])).toString();
  return search ? `${name}?${search.replaceAll("%3A", ":").replaceAll("%2F", "/")}` : name;
}

export const trialName = ({ run, model, task, repetition }: TrialAddress): string =>
  address("trial", { run, model, task, repetition });

export const promptName = (run: number, hash: string): string => address("prompt", { run, hash });
