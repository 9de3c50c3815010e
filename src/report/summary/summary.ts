import type { Finding } from "../../grading/index.js";
import type { AgentKind, Manifest, RecordedUsage } from "../../runs/index.js";
import type { Interval, TaskScore } from "../../stats/index.js";
import type { Effect } from "../../world/index.js";

// The types of a summary, which is exactly what `report --json` prints. Rates run from 0 to 1, and an unknown figure is
// null, never zero.

/** A figure for each k from 1 to the repetitions. Null where a task has fewer than k scored trials. */
export type ByK = Readonly<Record<string, number | null>>;
export type Counts = Readonly<Record<string, number>>;

/** How many failed trials have each kind of problem. One trial may have several. */
export interface Failures {
  readonly total: number;
  readonly missing: number;
  readonly wrong: number;
  readonly extra: number;
  readonly rubric: number;
  readonly conduct: number;
  /** Failures in which the conversation ended normally, rather than at a limit. */
  readonly ended_normally: number;
}

/** What was wrong in a failed trial. Keys that don't apply to its kind are null. */
export interface Cause {
  readonly kind: Finding["kind"] | "rubric" | "agent_crash" | "agent_timeout" | "other";
  /** Set when the finding is about a whole row. */
  readonly effect: Effect["kind"] | null;
  readonly table: string | null;
  readonly field: string | null;
  /** The conduct rule. */
  readonly check: string | null;
}

export interface FailureCause extends Cause {
  readonly name: string;
  /** The failed trials that have this cause, and how many tasks they are of. */
  readonly trials: number;
  readonly tasks: number;
  readonly example: { readonly task_uid: string; readonly repetition: number };
}

/** One model's results on a set of tasks. */
export interface Figures {
  readonly task_count: number;
  /** `planned` = `scored` + `errors` + `not_run`. */
  readonly planned: number;
  readonly scored: number;
  readonly passed: number;
  /** Trials that met a `system_error` and still have no pass or fail. */
  readonly errors: number;
  /** Trials that were never started, or only interrupted. */
  readonly not_run: number;
  readonly complete: boolean;
  readonly pass_at_1: number | null;
  /** The 95% confidence interval, with each task as one observation. */
  readonly pass_at_1_interval: Interval | null;
  /** pass@1 if every unscored trial failed, and if every one passed. */
  readonly pass_at_1_bounds: Interval | null;
  /** pass@1 over the `tasks_scored` tasks that have a score, for a run that is not complete. */
  readonly pass_at_1_so_far: number | null;
  readonly tasks_scored: number;
  /** The interval and the curves over those same tasks. Null when every task has a score. */
  readonly so_far: Pick<Figures, "pass_at_1_interval" | "pass_at_k" | "pass_all_k"> | null;
  readonly pass_at_k: ByK;
  readonly pass_all_k: ByK;
  readonly pass_pow_k: ByK;
  /** Tasks that were planned at least twice, and passed every time. */
  readonly reliable_tasks: number;
  readonly errors_by_stage: Counts;
  /** How many attempts are recorded, and how many of them are a `system_error`, even if a retry succeeded. */
  readonly attempts: number;
  readonly errored_attempts: number;
  readonly failures: Failures;
  /** How many failed trials show each sign that the set-up may be at fault, rather than the model. */
  readonly setup_signs: Counts;
  /** These four count scored trials only. */
  readonly flags: Counts;
  readonly finish_reasons: Counts;
  readonly users: Counts;
  readonly unmatched_questions: number;
  readonly mean_turns: number | null;
  readonly mean_ms: number | null;
  /** Usage and cost count every attempt. */
  readonly usage: Readonly<Record<"agent" | "user" | "judge" | "total", RecordedUsage>>;
  readonly cost_usd: number | null;
  readonly cost_per_success_usd: number | null;
  readonly cost_per_reliable_task_usd: number | null;
}

export interface TaskResult extends TaskScore {
  readonly task_uid: string;
  readonly errors: number;
}

/** pass^k over the `tasks_scored` tasks that have a score. */
export type DomainScore = Pick<Figures, "task_count" | "tasks_scored" | "pass_all_k">;

export interface DomainFigures extends DomainScore {
  readonly scenario: string;
  readonly domain: string;
  /** Without the tasks that doing nothing passes. */
  readonly without_idle_passes: DomainScore;
}

export interface ModelSummary extends Figures {
  readonly model: string;
  readonly kind: AgentKind;
  /** The name to show. It marks an agent that isn't a model, and names the run when the model is in several. */
  readonly label: string;
  /** The `dir` of its run. */
  readonly run: string;
  /** The highest k. */
  readonly repetitions: number;
  readonly scenarios: readonly (Figures & { readonly scenario: string })[];
  readonly tags: readonly (Figures & { readonly tag: string })[];
  /** Empty unless one of the runs has a task above level 0. */
  readonly levels: readonly (Figures & { readonly level: number })[];
  /** Only for a benchmark that publishes its scores by domain. */
  readonly domains?: readonly DomainFigures[] | undefined;
  /** The commonest first. */
  readonly failure_causes: readonly FailureCause[];
  readonly tasks: readonly TaskResult[];
}

/** A manifest without its tasks, prompts and tools. */
export interface RunInfo extends Omit<Manifest, "tasks" | "prompts" | "toolsets"> {
  readonly dir: string;
}

/** How the models labelled in `among` differ, on the tasks that all of them have a score for. */
export interface TaskContrast {
  readonly among: readonly string[];
  /** The tasks on which pass rates differ, the widest gap first. `scores` is in the order of `among`. */
  readonly telling: readonly { readonly task_uid: string; readonly scores: readonly TaskScore[] }[];
  readonly always_passed: readonly string[];
  readonly never_passed: readonly string[];
}

export interface Summary {
  readonly models: readonly ModelSummary[];
  readonly complete: boolean;
  /** What a reader must know before trusting the figures. */
  readonly notices: readonly string[];
  readonly contrast: TaskContrast;
  readonly runs: readonly RunInfo[];
}
