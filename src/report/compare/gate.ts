// Whether B may replace A, for a command whose exit status stops a merge.
import { counted, points, range } from "../text/numbers.js";
import type { PairedTasks } from "./paired-tasks.js";

export interface GateOptions {
  /** Fail when the interval shows B to be worse, or a task that always passed now never does. */
  readonly failOnRegression?: boolean | undefined;
  /** Fail when B's pass@1 is more than this many percentage points below A's. */
  readonly maxDrop?: number | undefined;
}

export interface GateFailure {
  readonly rule: "worse" | "broken_tasks" | "max_drop" | "nothing_paired" | "incomplete" | "unpaired_agent";
  /** The agent on side B, or the one of A that B lacks. */
  readonly model: string;
  readonly message: string;
  /** The UIDs, for `broken_tasks`. */
  readonly tasks?: readonly string[];
}

export interface Gate {
  readonly passed: boolean;
  readonly failures: readonly GateFailure[];
}

export interface GatedPair extends PairedTasks {
  readonly b: { readonly model: string };
  /** Every planned trial of both sides has a pass or fail. */
  readonly complete: boolean;
}

/** A single pass may have been luck. */
const MIN_RELIABLE_TRIALS = 2;
/** A mean of fractions may pass the same number written out, in its last digits. */
const ROUNDING = 1e-9;
const MAX_NAMED = 10;

function* failuresOf(pair: GatedPair, { failOnRegression, maxDrop }: GateOptions): Generator<GateFailure> {
  const { model } = pair.b;
  const { better, difference, interval } = pair.pass_at_1;
  if (failOnRegression && better === "a") {
    const message = `${model} passes less often in B: ${points(difference)} points, with an interval of ${range(interval, points)}.`;
    yield { rule: "worse", model, message };
  }
  const tasks = pair.regressed
    .filter(({ a, b }) => a.scored >= MIN_RELIABLE_TRIALS && a.passed === a.scored && b.passed === 0)
    .map(({ task_uid }) => task_uid);
  if (failOnRegression && tasks.length > 0) {
    const named = tasks.slice(0, MAX_NAMED).join(", ") + (tasks.length > MAX_NAMED ? ", …" : "");
    const message = `In B, ${model} never passes ${counted(tasks.length, "task")} that always passed in A: ${named}.`;
    yield { rule: "broken_tasks", model, message, tasks };
  }
  if (maxDrop !== undefined && -(difference ?? 0) * 100 > maxDrop + ROUNDING) {
    const drop = Number(points(-(difference ?? 0)));
    const message = `The pass@1 of ${model} in B is ${drop} ${drop === 1 ? "point" : "points"} below A's, and --max-drop allows ${maxDrop}.`;
    yield { rule: "max_drop", model, message };
  }
  // What was not measured can't count as unharmed.
  if (pair.paired_tasks === 0) {
    yield { rule: "nothing_paired", model, message: `No task of ${model} has a score on both sides.` };
  } else if (!pair.complete) {
    yield { rule: "incomplete", model, message: `Some trials in the comparison of ${model} have no pass or fail.` };
  }
}

/** Null when no gate was asked for. `unpaired` are the agents of A that no pair has, and that nobody left out by name. */
export function gateOf(pairs: readonly GatedPair[], unpaired: readonly string[], options: GateOptions): Gate | null {
  if (!options.failOnRegression && options.maxDrop === undefined) return null;
  const failures = pairs.flatMap((pair) => [...failuresOf(pair, options)]);
  // Otherwise a change of model would pass on the scores of whatever else is in both runs.
  for (const model of unpaired) {
    const message = `B has no ${model}. Say what to compare with --model-a and --model-b, or keep an agent's label.`;
    failures.push({ rule: "unpaired_agent", model, message });
  }
  return { passed: failures.length === 0, failures };
}
