import { StageError } from "../../errors/stage-error.js";
import type { Effect } from "../../world/effect.js";
import type { TableSpecs } from "../../world/table-spec.js";
import type { Check } from "../check.js";
import type { StateFinding } from "../finding.js";
import { changesOf } from "./changes.js";
import { decide } from "./decide.js";
import { type Diagnosis, diagnose } from "./diagnose.js";
import type { Expectation, Outcome } from "./expectation.js";
import { wantsOf } from "./wants.js";

export interface StateGrade extends Omit<Diagnosis, "unpaired"> {
  /** Every outcome whose state matches. Their rubrics are the caller's to try. */
  readonly matched: Outcome[];
  /** The first match, or else the outcome that `findings` and `progress` are about. */
  readonly closest: Outcome;
  /** Empty exactly when an outcome matches. */
  readonly findings: StateFinding[];
  /** From 0 to 1, and 1 exactly when an outcome matches. */
  readonly progress: number;
  /** Set when nothing matched and the search for some outcome ran out of steps, so the failure is not proven. */
  readonly undecided?: true;
}

/** Grades the state that an episode leaves. Outcomes and specs must not be changed once they have been used here. */
export function gradeEffects(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): StateGrade {
  const changes = changesOf(effects, specs);
  const matched: Outcome[] = [];
  let undecided = false;
  for (const outcome of expectation) {
    const wants = wantsOf(outcome, specs);
    const verdict = decide(wants, changes);
    // A pairing without findings is a proof of a match, however it was found.
    if (verdict ?? diagnose(wants, changes).findings.length === 0) matched.push(outcome);
    else undecided ||= verdict === undefined;
  }
  if (matched[0]) {
    const { length } = changes.list;
    return { matched, closest: matched[0], findings: [], achieved: length, due: length, harm: false, progress: 1 };
  }

  let best: (Diagnosis & { readonly closest: Outcome }) | undefined;
  for (const closest of expectation) {
    const next = { ...diagnose(wantsOf(closest, specs), changes), closest };
    if (!best || isCloser(next, best)) best = next;
  }
  if (!best) throw new RangeError("An expectation needs at least one outcome.");
  const { unpaired: _, ...diagnosis } = best;
  const grade = { matched, ...diagnosis };
  return undecided ? { ...grade, undecided } : grade;
}

function isCloser(a: Diagnosis, b: Diagnosis): boolean {
  return (b.progress - a.progress || a.unpaired - b.unpaired || a.findings.length - b.findings.length) < 0;
}

/** The records must be those of one of the expected outcomes. */
export function stateCheck(expectation: Expectation, specs: TableSpecs): Check {
  return {
    id: "state",
    run({ effects }) {
      const { matched, closest, findings, achieved, due, harm, undecided } = gradeEffects(effects, expectation, specs);
      if (undecided) {
        throw new StageError(
          "task",
          "The expected rows are too alike to pair. Name every reference, or a field that tells them apart.",
        );
      }
      const passed = matched.length > 0;
      return { passed, findings, achieved, due, harm, outcomes: passed ? matched : [closest] };
    },
  };
}
