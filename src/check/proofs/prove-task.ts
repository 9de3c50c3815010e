// Runs all the proofs that need only one task, in order.
import type { EpisodeRecord } from "../../episode/index.js";
import { isStateFinding } from "../../grading/index.js";
import type { FolderScenario } from "../../scenario/index.js";
import { stringifyJson } from "../../world/index.js";
import { attempt, callsOf, type ModelFreeTask, type Player } from "../attempt.js";
import type { Flaw } from "../problem.js";
import { RecordingPlayer } from "../recorded-backend.js";
import { conductFlaws } from "./conduct.js";
import { courtesyFlaws } from "./courtesy.js";
import { damageFlaws } from "./damage.js";
import { idleRuleFlaws, orderFlaws, unreachableFlaws } from "./drawn-rules.js";
import { paramFlaws, unlearnableFlaws } from "./learnable-values.js";
import { searchFlaws } from "./search-bound.js";
import { faultFlaws, idleFlaws, solutionFlaw } from "./solution.js";
import {
  clockColumns,
  columnFlaws,
  columnName,
  differingColumns,
  hasMatcher,
  type WrittenColumn,
} from "./varying-columns.js";

export interface Proof {
  readonly flaws: readonly Flaw[];
  /** The solution's episode, when it passed. */
  readonly record?: EpisodeRecord;
}

export interface ProofContext {
  readonly scenario: FolderScenario;
  /** The level's instructions and tool schemas, which an agent sees in every task, passed through `foldCase`. */
  readonly promptText: string;
  /** Plays the idle agent. When it is undefined, that proof is skipped. */
  readonly idle: Player | undefined;
}

async function proveEpisode(
  { scenario, promptText, idle }: ProofContext,
  task: ModelFreeTask,
  record: EpisodeRecord,
  play: Player,
): Promise<Proof> {
  const unanswered: Flaw[] = record.unmatchedQuestions
    ? [{ code: "unanswered_question", message: "The user has no fact for a question that the solver asks. Add one." }]
    : [];
  // This comes first because every later proof grades again, and because a solution that seems to fail may only have
  // made the grader's search run out of steps.
  const [tooAlike] = searchFlaws(record.effects, task.expectation, scenario.parts.specs);
  if (tooAlike) return { flaws: [tooAlike, ...unanswered] };
  const flaw = solutionFlaw(scenario, task, record);
  if (flaw) return { flaws: [flaw, ...unanswered] };
  const conduct = await conductFlaws(scenario, task, record);
  if (record.verdict !== "pass") return { flaws: [...conduct, ...unanswered] };
  const flaws = [
    ...conduct,
    ...(idle ? await idleFlaws(idle, task) : []),
    ...damageFlaws(record.effects, task.expectation, scenario.parts.specs),
    ...(await faultFlaws(play, task)),
    ...(await courtesyFlaws(play, task)),
    ...unreachableFlaws(task, record, promptText),
    ...(await idleRuleFlaws(scenario, task)),
    ...(await orderFlaws(scenario, task)),
    ...unlearnableFlaws(task, record, promptText),
    ...paramFlaws(task, promptText),
    ...unanswered,
  ];
  return { flaws, record };
}

/**
 * Finds the columns that an external server fills differently in each episode, and reports them in place of the flaws
 * that they cause.
 */
async function withVaryingColumns(
  scenario: FolderScenario,
  task: ModelFreeTask,
  record: EpisodeRecord,
  flaws: readonly Flaw[],
): Promise<Flaw[]> {
  const { specs, config } = scenario.parts;
  const needsFixedValue = (column: WrittenColumn): boolean => !hasMatcher(column, task.expectation);
  const { times, days } = clockColumns(record.effects, specs, stringifyJson([config.now, callsOf(record)]));
  const mayVary = flaws.some(({ code }) => code === "solution_fails" || code === "unconstrained_field");
  const secondRecord = mayVary ? await attempt(scenario, task) : undefined;
  const varying = [...differingColumns(record.effects, secondRecord?.effects ?? [], specs), ...times].filter(
    needsFixedValue,
  );
  const fields = new Set(varying.map((column) => columnName({ ...column, path: column.path.slice(0, 1) })));
  const explained = ({ code, topic = "" }: Flaw): boolean =>
    code === "unconstrained_field"
      ? fields.has(topic)
      : code === "solution_fails" &&
        record.findings.filter(isStateFinding).every(({ table, field }) => fields.has(`${table}.${field}`));
  return [
    ...columnFlaws(scenario, "column_varies", varying),
    ...flaws.filter((flaw) => !explained(flaw)),
    ...columnFlaws(scenario, "real_date", days.filter(needsFixedValue)),
  ];
}

export async function proveTask(context: ProofContext, task: ModelFreeTask): Promise<Proof> {
  const { scenario } = context;
  if (!task.solve) {
    return {
      flaws: [{ code: "no_solution", message: 'Nothing shows that this task can be solved. Add a "solution".' }],
    };
  }
  const { play } = new RecordingPlayer(scenario);
  const record = await play(task);
  const proof = await proveEpisode(context, task, record, play);
  if (!scenario.external) return proof;
  const flaws = await withVaryingColumns(scenario, task, record, proof.flaws);
  // The record is left out so that the task is not replayed, which would only find the same columns again.
  return flaws.some(({ code }) => code === "column_varies") ? { flaws } : { ...proof, flaws };
}
