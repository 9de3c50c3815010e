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
export function gradeEffects(
  effects: readonly Effect[],
  expectation: Expectation,
  specs: TableSpecs,
  settle = decide,
): StateGrade {
  const changes = changesOf(effects, specs);
  const matched: Outcome[] = [];
  let undecided = false;
  for (const outcome of expectation) {
    const wants = expectedRowsOf(outcome, specs);
    const verdict = settle(wants, changes);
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
    const next = { ...diagnose(expectedRowsOf(closest, specs), changes), closest };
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

/** A grade whose outcomes are given by their positions, so that it can come from another thread. */
type PortableGrade = Omit<StateGrade, "matched" | "closest"> & { readonly matched: number[]; readonly closest: number };

export function gradePortably(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): PortableGrade {
  const { matched, closest, ...grade } = gradeEffects(effects, expectation, specs);
  return { ...grade, matched: matched.map((each) => expectation.indexOf(each)), closest: expectation.indexOf(closest) };
}

/** Runs `gradePortably` where it holds up nothing else. */
export type GradeInThread = (...args: Parameters<typeof gradePortably>) => Promise<PortableGrade>;

/** Grading that stays within both of these takes a few tens of milliseconds at most. */
const QUICK_STEPS = 200_000;
const QUICK_PAIRS = 4096;

/** Undefined where grading may take long. Pairing costs by the product of the expected rows and the effects. */
function quickGrade(effects: readonly Effect[], expectation: Expectation, specs: TableSpecs): StateGrade | undefined {
  const wanted = expectation.reduce((sum, outcome) => sum + expectedRowsOf(outcome, specs).length, 0);
  if (wanted * effects.length > QUICK_PAIRS) return undefined;
  try {
    return gradeEffects(effects, expectation, specs, (wants, changes) => decideWithin(wants, changes, QUICK_STEPS));
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

/** An agent chooses the state, so one that the search can't settle is a fail, and never an excuse. */
function resultOf({ matched, closest, findings, achieved, due, harm, undecided }: StateGrade): CheckResult {
  const passed = matched.length > 0;
  const flags = undecided && ["undecided"];
  return { passed, findings, achieved, due, harm, outcomes: passed ? matched : [closest], flags };
}

/** The records must be those of one of the expected outcomes. The result is the same with `aside` and without. */
export function stateCheck(expectation: Expectation, specs: TableSpecs, aside?: GradeInThread): Check {
  const outcomeAt = (index: number): Outcome => expectation[index] as Outcome;
  return {
    id: "state",
    run({ effects }) {
      if (!aside) return resultOf(gradeEffects(effects, expectation, specs));
      const quick = quickGrade(effects, expectation, specs);
      if (quick) return resultOf(quick);
      return aside(effects, expectation, specs).then((grade) =>
        resultOf({ ...grade, matched: grade.matched.map(outcomeAt), closest: outcomeAt(grade.closest) }),
      );
    },
  };
}
