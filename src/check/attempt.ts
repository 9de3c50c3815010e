// Plays a task with a scripted agent, and explains an episode that failed.
import {
  Episode,
  type EpisodeRecord,
  type FaultPlan,
  playSolution,
  type SolveOptions,
  type SolverStyle,
} from "../episode/index.js";
import type { ToolCall } from "../events/index.js";
import type { Expectation, Finding } from "../grading/index.js";
import type { FolderScenario, FolderTask } from "../scenario/index.js";
import { quoteValue } from "./values.js";

/** A task that can be graded without a model: its expectation has been computed, and its rubrics are removed. */
export interface ModelFreeTask extends FolderTask {
  readonly expectation: Expectation;
}

export async function modelFreeTask(scenario: FolderScenario, task: FolderTask): Promise<ModelFreeTask> {
  const expectation = (await scenario.expectationOf(task)).map((outcome) => ({ ...outcome, rubrics: [] }));
  return { ...task, expectation, needsJudge: false };
}

/** Plays one whole episode with a scripted agent. The `idle` agent finishes at once, without doing anything. */
export async function attempt(
  scenario: FolderScenario,
  task: ModelFreeTask,
  agent: SolverStyle | "idle" = "reference",
  { faults, ...options }: SolveOptions & { readonly faults?: FaultPlan } = {},
): Promise<EpisodeRecord> {
  const episode = await Episode.start(scenario, task, { id: "check", faults });
  if (agent === "idle") await episode.finish("done");
  else await playSolution(episode, task, agent, options);
  return episode.record as EpisodeRecord;
}

/** `attempt` with its scenario already bound. */
export type Player = (
  task: ModelFreeTask,
  agent?: Parameters<typeof attempt>[2],
  options?: Parameters<typeof attempt>[3],
) => Promise<EpisodeRecord>;

/** Lifts the task's turn limit, for proofs that add steps to the solution. */
export const withoutTurnLimit = (task: ModelFreeTask): ModelFreeTask => ({
  ...task,
  maxTurns: Number.POSITIVE_INFINITY,
});

export function callsOf({ transcript }: EpisodeRecord): ToolCall[] {
  return transcript.flatMap((message) => (message.role === "calls" ? message.calls : []));
}

function findingText(finding: Finding): string {
  if (finding.kind === "conduct") return finding.reason.replace(/\.$/, "");
  const { kind, effect, table, key, field, expected, actual } = finding;
  if (field === null) return `${kind} ${effect} row of ${table} ${quoteValue(kind === "missing" ? expected : actual)}`;
  return `${kind} ${table}.${field} of ${quoteValue(key)}: expected ${quoteValue(expected)}, found ${quoteValue(actual)}`;
}

const MAX_FINDINGS_SHOWN = 3;

/** Says why an episode did not pass: its error, or else its first few findings. */
export function failureReason({ error, findings }: EpisodeRecord): string {
  const more = findings.length > MAX_FINDINGS_SHOWN ? `; and ${findings.length - MAX_FINDINGS_SHOWN} more` : "";
  return error ?? `${findings.slice(0, MAX_FINDINGS_SHOWN).map(findingText).join("; ")}${more}.`;
}
