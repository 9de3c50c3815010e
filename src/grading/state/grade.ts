import type { Effect } from "../../world/effect.js";
import type { TableSpecs } from "../../world/table-spec.js";
import type { Finding } from "../finding.js";
import { changesOf } from "./changes.js";
import { decide } from "./decide.js";
import { type Diagnosis, diagnose } from "./diagnose.js";
import type { Expectation, Outcome } from "./expectation.js";
import { wantsOf } from "./wants.js";

export interface Grade {
  /** Every outcome whose state matches. Their rubrics are the caller's to try. */
  readonly matched: Outcome[];
  /** The first match, or else the outcome that `findings` and `progress` are about. */
  readonly closest: Outcome;
  /** Empty exactly when an outcome matches. */
  readonly findings: Finding[];
  /** From 0 to 1, and 1 exactly when an outcome matches. */
  readonly progress: number;
  /** Set when nothing matched and the search for some outcome ran out of steps, so the failure is not proven. */
  readonly undecided?: true;
}

/** Grades the state that an episode leaves. Outcomes and specs must not be changed once they have been used here. */
export function gradeEffects(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): Grade {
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
  if (matched[0]) return { matched, closest: matched[0], findings: [], progress: 1 };

  let best: (Diagnosis & { readonly closest: Outcome }) | undefined;
  for (const closest of expectation) {
    const { findings, progress, unpaired } = diagnose(wantsOf(closest, specs), changes);
    const next = { findings, progress, unpaired, closest };
    if (!best || isCloser(next, best)) best = next;
  }
  if (!best) throw new RangeError("An expectation needs at least one outcome.");
  const grade = { matched, closest: best.closest, findings: best.findings, progress: best.progress };
  return undecided ? { ...grade, undecided } : grade;
}

function isCloser(a: Diagnosis, b: Diagnosis): boolean {
  return (b.progress - a.progress || a.unpaired - b.unpaired || a.findings.length - b.findings.length) < 0;
}
