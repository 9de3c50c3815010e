// The kinds of problem that `check` reports, and the collection that merges repeats.
import type { Place } from "../errors/index.js";

/** Each way in which a scenario can be wrong. An error fails the check; a warning doesn't. */
export const SEVERITIES = {
  backend_fails: "error",
  shared_state: "error",
  generator_fails: "error",
  no_solution: "error",
  solution_breaks: "error",
  solution_fails: "error",
  failing_call: "error",
  turn_limit: "error",
  unchanged_writes: "error",
  idle_verdict: "error",
  replay_differs: "error",
  damage_passes: "error",
  rows_too_alike: "error",
  bad_rule: "error",
  conduct_broken: "error",
  conduct_passes: "error",
  request_unheard: "error",
  courtesy_fails: "error",
  habit_passes: "error",
  bad_stray_write: "error",
  rule_unreachable: "error",
  rule_idle: "error",
  order_matters: "error",
  unconstrained_field: "error",
  column_varies: "error",
  fault_recovery: "error",
  tool_throws: "error",
  bad_example: "error",
  frozen_changed: "error",
  frozen_in_training: "error",
  idle_option: "warning",
  optional_field: "warning",
  unlearnable_value: "warning",
  param_not_in_request: "warning",
  unanswered_question: "warning",
  rubrics_unchecked: "warning",
  real_date: "warning",
  server_varies: "warning",
  unread_file: "warning",
  frozen_outdated: "warning",
} as const;

type ProblemCode = keyof typeof SEVERITIES;

/** One thing that a proof found wrong with one task or tool. `Problems` merges equal flaws into a `CheckProblem`. */
export interface Flaw {
  readonly code: ProblemCode;
  /** What is wrong and what to do, on one line. */
  readonly message: string;
  /**
   * Flaws of one code and family are merged unless their topics differ. A topic names a field or a tool, and never a
   * value that varies with the seed.
   */
  readonly topic?: string | undefined;
  /** The file and line to fix, when a proof knows a more exact place than the task's own. */
  readonly place?: Place | undefined;
}

/** The file, and the task if there is one, that was being checked when a flaw was found. */
export interface Origin {
  readonly file: string;
  readonly line?: number | undefined;
  readonly family?: string | undefined;
  readonly uid?: string | undefined;
}

/** One line of the report: a flaw, with the first task in which it was seen. */
export interface CheckProblem extends Origin {
  readonly code: ProblemCode;
  readonly severity: "error" | "warning";
  readonly message: string;
  /** How many tasks have it. */
  count: number;
}

/** Collects flaws. The same flaw in many tasks of a family becomes one problem with a count. */
export class Problems {
  private readonly found = new Map<string, CheckProblem>();

  add({ family, uid, ...origin }: Origin, flaws: Iterable<Flaw>): void {
    const countedKeys = new Set<string>();
    for (const { code, message, topic, place = origin } of flaws) {
      const { file, line } = place;
      const key = JSON.stringify([file, place === origin && line, family, code, topic]);
      const known = this.found.get(key);
      if (!known) this.found.set(key, { code, severity: SEVERITIES[code], file, line, family, uid, message, count: 1 });
      else if (!countedKeys.has(key)) known.count++;
      countedKeys.add(key);
    }
  }

  /** Returns the errors and then the warnings, each in the order in which they were found. */
  list(): CheckProblem[] {
    return [...this.found.values()].sort((a, b) => +(a.severity === "warning") - +(b.severity === "warning"));
  }
}
