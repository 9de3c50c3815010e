import type { Place } from "../errors/index.js";
import { stringifyJson } from "../world/index.js";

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

/** What one proof found. */
export interface Flaw {
  readonly code: ProblemCode;
  /** What is wrong and what to do, on one line. */
  readonly message: string;
  /** Tells apart flaws of one code in one family: a field or a tool, never a value that varies by seed. */
  readonly topic?: string | undefined;
  /** Where to mend it, when that is known more exactly than by the task's file. */
  readonly place?: Place | undefined;
}

export interface Origin {
  readonly file: string;
  readonly line?: number | undefined;
  readonly family?: string | undefined;
  readonly uid?: string | undefined;
}

/** A flaw, with the first place where it was seen. */
export interface CheckProblem extends Origin {
  readonly code: ProblemCode;
  readonly severity: "error" | "warning";
  readonly message: string;
  /** How many tasks have it. */
  count: number;
}

/** Folds the same flaw in many tasks of a family into one problem. */
export class Problems {
  private readonly found = new Map<string, CheckProblem>();

  add({ family, uid, ...origin }: Origin, flaws: Iterable<Flaw>): void {
    const counted = new Set<string>();
    for (const { code, message, topic, place = origin } of flaws) {
      const { file, line } = place;
      const key = JSON.stringify([file, place === origin && line, family, code, topic]);
      const known = this.found.get(key);
      if (!known) this.found.set(key, { code, severity: SEVERITIES[code], file, line, family, uid, message, count: 1 });
      else if (!counted.has(key)) known.count++;
      counted.add(key);
    }
  }

  /** Errors first, each kind in the order found. */
  list(): CheckProblem[] {
    return [...this.found.values()].sort((a, b) => +(a.severity === "warning") - +(b.severity === "warning"));
  }
}

const LONGEST_SHOWN = 240;

/** A value as a message quotes it. */
export function shown(value: unknown): string {
  const text = stringifyJson(value) ?? "null";
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}
