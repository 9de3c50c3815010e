// The state check, which compares an episode's effects with each expected outcome:
//
// 1. changes.ts drops the effects that don't count, and expectation.ts parses the outcome into expected rows.
// 2. pairing/decide.ts decides whether the expected rows and the changes pair off one to one.
// 3. If no outcome matches, diagnosis/diagnose.ts finds the closest pairing, which gives the findings and the progress.
//
// fields/ compares single values, and validation/ finds an author's mistakes before anything is graded.
import type { Effect, TableSpecs } from "../../world/index.js";
import type { Check, CheckResult } from "../check.js";
import type { StateFinding } from "../finding.js";
import { changesOf } from "./changes.js";
import { type Diagnosis, diagnose } from "./diagnosis/diagnose.js";
import type { Expectation, Outcome } from "./expectation.js";
import { expectedRowsOf } from "./expectation.js";
import { OutOfSteps } from "./pairing/budget.js";
import { decide, decideWithin } from "./pairing/decide.js";

export interface StateGrade extends Omit<Diagnosis, "unpaired"> {
  /** Every outcome whose state matches. Their rubrics have not been checked yet. */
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

/**
 * Grades the state that an episode leaves. Parsed outcomes are cached, so don't change an outcome or the specs after
 * passing them here.
 */
export function gradeEffects(
  effects: readonly Effect[],
  expectation: Expectation,
  specs: TableSpecs,
  decideMatch = decide,
): StateGrade {
  const changes = changesOf(effects, specs);
  const matched: Outcome[] = [];
  let undecided = false;
  for (const outcome of expectation) {
    const expectedRows = expectedRowsOf(outcome, specs);
    const verdict = decideMatch(expectedRows, changes);
    // If the search ran out of steps, the diagnosis may still find a pairing without findings, which proves a match.
    if (verdict ?? diagnose(expectedRows, changes).findings.length === 0) matched.push(outcome);
    else undecided ||= verdict === undefined;
  }
  if (matched[0]) {
    const { length } = changes.list;
    return { matched, closest: matched[0], findings: [], achieved: length, due: length, harm: false, progress: 1 };
  }

  let best: (Diagnosis & { readonly closest: Outcome }) | undefined;
  for (const closest of expectation) {
    const next = { ...diagnose(expectedRowsOf(closest, specs), changes), closest };
    if (!best || isCloser(next, best)) best = next;
  }
  if (!best) throw new RangeError("An expectation needs at least one outcome.");
  const { unpaired: _, ...diagnosis } = best;
  const grade = { matched, ...diagnosis };
  return undecided ? { ...grade, undecided } : grade;
}

/** Prefers more progress, then fewer unpaired rows, then fewer findings. */
function isCloser(a: Diagnosis, b: Diagnosis): boolean {
  return (b.progress - a.progress || a.unpaired - b.unpaired || a.findings.length - b.findings.length) < 0;
}

/** A grade that names its outcomes by index, because objects lose their identity between threads. */
type PortableGrade = Omit<StateGrade, "matched" | "closest"> & { readonly matched: number[]; readonly closest: number };

export function gradePortably(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): PortableGrade {
  const { matched, closest, ...grade } = gradeEffects(effects, expectation, specs);
  return { ...grade, matched: matched.map((each) => expectation.indexOf(each)), closest: expectation.indexOf(closest) };
}

/** Runs `gradePortably` in a worker thread, so that a long search doesn't block the event loop. */
export type GradeInThread = (...args: Parameters<typeof gradePortably>) => Promise<PortableGrade>;

/** Grading that stays within both of these takes a few tens of milliseconds at most. */
const MAX_QUICK_STEPS = 200_000;
const MAX_QUICK_PAIRS = 4096;

/**
 * Grades on this thread, or returns undefined if that may take long. The cost of pairing grows with the number of
 * expected rows times the number of effects.
 */
function quickGrade(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): StateGrade | undefined {
  const expectedCount = expectation.reduce((sum, outcome) => sum + expectedRowsOf(outcome, specs).length, 0);
  if (expectedCount * effects.length > MAX_QUICK_PAIRS) return undefined;
  try {
    return gradeEffects(effects, expectation, specs, (expectedRows, changes) =>
      decideWithin(expectedRows, changes, MAX_QUICK_STEPS),
    );
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

/**
 * A state that the search can't decide is a fail. The agent chooses the state, so it could otherwise avoid a verdict.
 */
function resultOf({ matched, closest, findings, achieved, due, harm, undecided }: StateGrade): CheckResult {
  const passed = matched.length > 0;
  const flags = undecided && ["undecided"];
  return { passed, findings, achieved, due, harm, outcomes: passed ? matched : [closest], flags };
}

/**
 * Passes when the effects match one of the expected outcomes. `gradeInThread` only moves slow cases off this thread,
 * and doesn't change the result.
 */
export function stateCheck(expectation: Expectation, specs: TableSpecs, gradeInThread?: GradeInThread): Check {
  const outcomeAt = (index: number): Outcome => expectation[index] as Outcome;
  return {
    id: "state",
    run({ effects }) {
      if (!gradeInThread) return resultOf(gradeEffects(effects, expectation, specs));
      const quick = quickGrade(effects, expectation, specs);
      if (quick) return resultOf(quick);
      return gradeInThread(effects, expectation, specs).then((grade) =>
        resultOf({ ...grade, matched: grade.matched.map(outcomeAt), closest: outcomeAt(grade.closest) }),
      );
    },
  };
}
