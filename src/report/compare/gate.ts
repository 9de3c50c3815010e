// The gate of `compare`: rules that decide whether B is worse than A, so that a CI job can fail on a regression.
import { formatCount, points, range } from "../text/numbers.js";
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

/** A task counts as "always passed" only after this many trials, since a single pass may have been luck. */
const MIN_RELIABLE_TRIALS = 2;
/** Floating-point error must not push a drop that equals `--max-drop` over it. */
const ROUNDING_TOLERANCE = 1e-9;
const MAX_TASKS_NAMED = 10;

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
    const named = tasks.slice(0, MAX_TASKS_NAMED).join(", ") + (tasks.length > MAX_TASKS_NAMED ? ", …" : "");
    const message = `In B, ${model} never passes ${formatCount(tasks.length, "task")} that always passed in A: ${named}.`;
    yield { rule: "broken_tasks", model, message, tasks };
  }
  if (maxDrop !== undefined && -(difference ?? 0) * 100 > maxDrop + ROUNDING_TOLERANCE) {
    const drop = Number(points(-(difference ?? 0)));
    const message = `The pass@1 of ${model} in B is ${drop} ${drop === 1 ? "point" : "points"} below A's, and --max-drop allows ${maxDrop}.`;
    yield { rule: "max_drop", model, message };
  }
  // Missing scores fail the gate, since they could hide a regression.
  if (pair.paired_tasks === 0) {
    yield { rule: "nothing_paired", model, message: `No task of ${model} has a score on both sides.` };
  } else if (!pair.complete) {
    yield { rule: "incomplete", model, message: `Some trials in the comparison of ${model} have no pass or fail.` };
  }
}

/**
 * Applies the gate's rules. Null when no gate was asked for. `unpaired` lists A's agents that are in no pair, unless
 * the user chose the pair.
 */
export function gateOf(pairs: readonly GatedPair[], unpaired: readonly string[], options: GateOptions): Gate | null {
  if (!options.failOnRegression && options.maxDrop === undefined) return null;
  const failures = pairs.flatMap((pair) => [...failuresOf(pair, options)]);
  // Without this rule, a changed model would pass the gate on the scores of any other agent that is in both runs.
  for (const model of unpaired) {
    const message = `B has no ${model}. Say what to compare with --model-a and --model-b, or keep an agent's label.`;
    failures.push({ rule: "unpaired_agent", model, message });
  }
  return { passed: failures.length === 0, failures };
}
