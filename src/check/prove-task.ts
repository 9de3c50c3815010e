import type { EpisodeRecord } from "../episode/record.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import { attempt, type PlainTask } from "./attempt.js";
import { conductFlaws } from "./conduct.js";
import { courtesyFlaws } from "./courtesy.js";
import { damageFlaws } from "./damage.js";
import { idleRuleFlaws, orderFlaws, unreachableFlaws } from "./fairness.js";
import { paramFlaws, unlearnableFlaws } from "./knowledge.js";
import type { Flaw } from "./problem.js";
import { searchFlaws } from "./search-bound.js";
import { faultFlaws, idleFlaws, solutionFlaw } from "./solution.js";

export interface Proof {
  readonly flaws: readonly Flaw[];
  /** The solution's episode, when it passed. */
  readonly record?: EpisodeRecord;
}

/** Every proof that needs only the one task. `briefing` is what an agent reads in any task of the level, folded. */
export async function proveTask(scenario: FolderScenario, task: PlainTask, briefing: string): Promise<Proof> {
  if (!task.solve) {
    return {
      flaws: [{ code: "no_solution", message: 'Nothing shows that this task can be solved. Add a "solution".' }],
    };
  }
  const record = await attempt(scenario, task);
  const unanswered: Flaw[] = record.unmatchedQuestions
    ? [{ code: "unanswered_question", message: "The user has no fact for a question that the solver asks. Add one." }]
    : [];
  // First, since every later proof grades again, and a solution that seems to fail may only have run out of steps.
  const [tooAlike] = searchFlaws(record.effects, task.expectation, scenario.parts.specs);
  if (tooAlike) return { flaws: [tooAlike, ...unanswered] };
  const flaw = solutionFlaw(task, record);
  if (flaw) return { flaws: [flaw, ...unanswered] };
  const conduct = await conductFlaws(scenario, task, record);
  if (record.verdict !== "pass") return { flaws: [...conduct, ...unanswered] };
  const flaws = [
    ...conduct,
    ...(await idleFlaws(scenario, task)),
    ...damageFlaws(record.effects, task.expectation, scenario.parts.specs),
    ...(await faultFlaws(scenario, task)),
    ...(await courtesyFlaws(scenario, task)),
    ...unreachableFlaws(task, record, briefing),
    ...(await idleRuleFlaws(scenario, task)),
    ...(await orderFlaws(scenario, task)),
    ...unlearnableFlaws(task, record, briefing),
    ...paramFlaws(task, briefing),
    ...unanswered,
  ];
  return { flaws, record };
}
