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
import { shown } from "./problem.js";

/** A task that can be graded with no model: its expectation is known, and has no rubrics. */
export interface PlainTask extends FolderTask {
  readonly expectation: Expectation;
}

export async function plainTask(scenario: FolderScenario, task: FolderTask): Promise<PlainTask> {
  const expectation = (await scenario.expectationOf(task)).map((outcome) => ({ ...outcome, rubrics: [] }));
  return { ...task, expectation, needsJudge: false };
}

/** Plays one whole episode with a scripted agent. `idle` does nothing. */
export async function attempt(
  scenario: FolderScenario,
  task: PlainTask,
  agent: SolverStyle | "idle" = "reference",
  { faults, ...options }: SolveOptions & { readonly faults?: FaultPlan } = {},
): Promise<EpisodeRecord> {
  const episode = await Episode.start(scenario, task, { id: "check", faults });
  if (agent === "idle") await episode.finish("done");
  else await playSolution(episode, task, agent, options);
  return episode.record as EpisodeRecord;
}

/** `attempt`, in a scenario that has been chosen. */
export type Player = (
  task: PlainTask,
  agent?: Parameters<typeof attempt>[2],
  options?: Parameters<typeof attempt>[3],
) => Promise<EpisodeRecord>;

/** For a proof that adds steps to the solution. */
export const withoutTurnLimit = (task: PlainTask): PlainTask => ({ ...task, maxTurns: Number.POSITIVE_INFINITY });

export function callsOf({ transcript }: EpisodeRecord): ToolCall[] {
  return transcript.flatMap((message) => (message.role === "calls" ? message.calls : []));
}

function findingText(finding: Finding): string {
  if (finding.kind === "conduct") return finding.reason.replace(/\.$/, "");
  const { kind, effect, table, key, field, expected, actual } = finding;
  if (field === null) return `${kind} ${effect} row of ${table} ${shown(kind === "missing" ? expected : actual)}`;
  return `${kind} ${table}.${field} of ${shown(key)}: expected ${shown(expected)}, found ${shown(actual)}`;
}

const FINDINGS_SHOWN = 3;

/** Why an episode did not pass. */
export function whyNot({ error, findings }: EpisodeRecord): string {
  const more = findings.length > FINDINGS_SHOWN ? `; and ${findings.length - FINDINGS_SHOWN} more` : "";
  return error ?? `${findings.slice(0, FINDINGS_SHOWN).map(findingText).join("; ")}${more}.`;
}
