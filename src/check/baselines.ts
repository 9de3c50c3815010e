// Plays the baselines for `check --baselines`: scripted agents that follow the solution but have one bad habit.
import {
  type EpisodeRecord,
  type Habit,
  isHabit,
  SOLVER_STYLES,
  type SolverStyle,
  withHabit,
} from "../episode/index.js";
import { isStateFinding } from "../grading/index.js";
import type { FolderScenario } from "../scenario/index.js";
import { attempt, failureReason, type ModelFreeTask, withoutTurnLimit } from "./attempt.js";
import type { Flaw } from "./problem.js";

export type Baseline = Exclude<SolverStyle, "reference">;

export const BASELINES = SOLVER_STYLES.filter((style) => style !== "reference");

/** Whether each baseline passed a task. A baseline is left out when its habit doesn't apply to that task. */
export type BaselineResults = { [Agent in Baseline]?: boolean };

/** Reports a baseline that passes although it broke a conduct rule, or a `strayWrite` that isn't cleanly undone. */
function habitFlaw(habit: Habit, record: EpisodeRecord, { external }: FolderScenario): Flaw | undefined {
  if (record.verdict === "pass") {
    const message = `The ${habit} baseline goes against a rule of this task, and passes. Narrow the rule.`;
    return { code: "habit_passes", topic: habit, message };
  }
  // This is skipped for an external server, which may generate other ids than those in the recorded steps.
  if (habit !== "undoer" || external) return undefined;
  const refused = record.transcript.find((message) => message.role === "tool" && message.error);
  const why =
    refused?.role === "tool" ? refused.content : record.findings.some(isStateFinding) && failureReason(record);
  if (!why) return undefined;
  return { code: "bad_stray_write", message: `The task's strayWrite must change a row and put it back, but: ${why}` };
}

/** Plays each baseline that applies to the task. `solutionRecord` is the reference solution's episode, if it passed. */
export async function playBaselines(
  scenario: FolderScenario,
  task: ModelFreeTask,
  solutionRecord: EpisodeRecord | undefined,
): Promise<{ results: BaselineResults; flaws: Flaw[] }> {
  const results: BaselineResults = {};
  const flaws: Flaw[] = [];
  const graded = task.conduct && task.conduct.rules.graded !== false;
  for (const agent of BASELINES) {
    if (!isHabit(agent)) {
      if (agent === "from_memory" && !(task.level && task.policy)) continue;
      results[agent] = task.solve !== undefined && (await attempt(scenario, task, agent)).verdict === "pass";
      continue;
    }
    const script = graded && solutionRecord ? withHabit(agent, task, solutionRecord, scenario.parts.specs) : undefined;
    if (!script?.applies) continue;
    const record = await attempt(scenario, withoutTurnLimit(task), agent, { script });
    results[agent] = record.verdict === "pass";
    const flaw = habitFlaw(agent, record, scenario);
    if (flaw) flaws.push(flaw);
  }
  return { results, flaws };
}
