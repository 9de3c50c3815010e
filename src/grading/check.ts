// The interface that every check implements, and the loop that runs checks and combines their results.
import type { Event } from "../events/index.js";
import type { Effect } from "../world/index.js";
import type { Finding } from "./finding.js";
import type { Outcome } from "./state/expectation.js";

/** The parts of a finished episode that checks read. */
export interface CheckedEpisode {
  readonly events: readonly Event[];
  /** The difference between the state at the start and at the end. */
  readonly effects: readonly Effect[];
  /** The agent's last reply. */
  readonly reply: string;
}

export interface RubricResult {
  readonly question: string;
  readonly holds: boolean;
}

/** The result of one check, or the combined result of several. */
export interface CheckResult {
  readonly passed: boolean;
  readonly findings: readonly Finding[];
  /** Progress is the sum of `achieved` over all checks, divided by the sum of `due`. Both default to 0. */
  readonly achieved?: number | undefined;
  readonly due?: number | undefined;
  /** The agent did harm, so its progress is 0 whatever else it achieved. */
  readonly harm?: boolean | undefined;
  /** The expected outcomes that the episode still matches, best first. If it matches none, only the closest one. */
  readonly outcomes?: readonly Outcome[] | undefined;
  readonly rubrics?: readonly RubricResult[] | undefined;
  readonly flags?: readonly string[] | undefined;
}

export interface CheckContext {
  /** The result of the checks before this one. */
  readonly earlier: CheckResult;
  /** Asks the judge a yes/no question about a reply. */
  judge(reply: string, question: string): Promise<boolean>;
}

/** A copy of an episode's log that was edited to break one rule. */
export interface DamagedLog {
  /** Describes the edit, in words that complete "This rule still holds with …". */
  readonly what: string;
  /** The index of the rule that must catch the edit. */
  readonly rule: number;
  readonly events: readonly Event[];
}

/** One thing that an episode is graded on. */
export interface Check {
  readonly id: string;
  run(episode: CheckedEpisode, context: CheckContext): CheckResult | Promise<CheckResult>;
  /** Damaged copies of a passing episode's log. Each must fail, which is how `afterstate check` proves this check. */
  damage?(episode: CheckedEpisode, context: CheckContext): Iterable<DamagedLog>;
}

export const PASSED: CheckResult = { passed: true, findings: [] };

function combine(earlier: CheckResult, next: CheckResult): CheckResult {
  return {
    passed: earlier.passed && next.passed,
    findings: [...earlier.findings, ...next.findings],
    achieved: (earlier.achieved ?? 0) + (next.achieved ?? 0),
    due: (earlier.due ?? 0) + (next.due ?? 0),
    harm: earlier.harm || next.harm,
    outcomes: next.outcomes ?? earlier.outcomes,
    rubrics: next.rubrics ?? earlier.rubrics,
    flags: next.flags ? [...(earlier.flags ?? []), ...next.flags] : earlier.flags,
  };
}

/** Runs the checks in order. The episode passes when every one of them does. */
export async function runChecks(
  checks: readonly Check[],
  episode: CheckedEpisode,
  judge: CheckContext["judge"],
): Promise<CheckResult> {
  let earlier = PASSED;
  for (const check of checks) {
    const running = check.run(episode, { earlier, judge });
    const result = running instanceof Promise ? await running : running;
    if (result !== PASSED) earlier = combine(earlier, result);
  }
  return earlier;
}

/** Returns the partial credit, from 0 to 1. Only a pass gets 1. */
export function progressOf({ passed, achieved = 0, due = 0, harm }: CheckResult): number {
  if (passed) return 1;
  return harm || achieved >= due ? 0 : achieved / due;
}
