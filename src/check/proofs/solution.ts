// Proves that the solution passes, even under injected faults, and that an idle agent gets the verdict it should.
import { EPISODE_LIMITS, type EpisodeRecord, type FaultPlan } from "../../episode/index.js";
import { makesLaterRequest } from "../../events/index.js";
import { changesNothing, changesOf, fingerprint, isStateFinding, STRICT } from "../../grading/index.js";
import { explainUnseenWrites, type FolderScenario } from "../../scenario/index.js";
import { failureReason, type ModelFreeTask, type Player } from "../attempt.js";
import type { Flaw } from "../problem.js";

/** The first plan is not random: it makes every write of the solver time out. */
const FAULT_PLANS: readonly FaultPlan[] = [
  { rate: 1, kinds: ["timeout"] },
  { rate: 0.3, seed: 1 },
  { rate: 0.6, seed: 2 },
];

const turnLimit = (task: ModelFreeTask): number => task.maxTurns ?? EPISODE_LIMITS.turns;

/** Suggests a table option when a wrong field holds the expected value in another form, such as "2.0" for 2. */
function comparisonAdvice({ findings }: EpisodeRecord): string | undefined {
  for (const finding of findings) {
    if (finding.kind !== "wrong") continue;
    const option = (["datetime", "decimal", "unordered"] as const).find((name) => {
      const comparison = { ...STRICT, [name]: true };
      return fingerprint(finding.expected, comparison) === fingerprint(finding.actual, comparison);
    });
    if (option) return `If the two mean the same, add "${option}: [${finding.field}]" to the table ${finding.table}.`;
  }
  return undefined;
}

/** What is wrong with the solution's own episode, if anything. */
export function solutionFlaw({ parts }: FolderScenario, task: ModelFreeTask, record: EpisodeRecord): Flaw | undefined {
  if (record.verdict === "system_error") return { code: "solution_breaks", message: failureReason(record) };
  if (record.finishReason === "agent_limit") {
    const message = `The solution and a last reply don't fit in ${turnLimit(task)} turns. Raise max_turns.`;
    return { code: "turn_limit", message };
  }
  // Only a solver's refused calls are looked for, because a solution of written steps stops at an unexpected refusal.
  for (const result of task.steps ? [] : record.transcript) {
    if (result.role !== "tool" || !result.error) continue;
    const message = `The solution's call of ${result.name} fails, and it goes on regardless: ${result.content}`;
    return { code: "failing_call", topic: result.name, message };
  }
  if (task.level && makesLaterRequest(record.events.at(-1))) {
    const message =
      "The user makes a later request only after the solution's last reply. Its first report must draw no fact or offer.";
    return { code: "request_unheard", message };
  }
  if (!record.findings.some(isStateFinding)) return undefined;
  if (task.expectation.every(changesNothing)) {
    return {
      code: "unchanged_writes",
      message: `The task is "unchanged", but its solution writes: ${failureReason(record)}`,
    };
  }
  const called = record.transcript.flatMap((result) => (result.role === "tool" && !result.error ? [result.name] : []));
  const seesNothing = changesOf(record.effects, parts.specs).list.length === 0;
  const unseen = seesNothing && explainUnseenWrites(parts.config, { called, effects: record.effects });
  const why = [failureReason(record), unseen, comparisonAdvice(record)].filter(Boolean).join(" ");
  return { code: "solution_fails", message: `The solution doesn't leave what the task expects: ${why}` };
}

/**
 * Proves that an idle agent leaves the right records if and only if the task expects no change. Above level 0, the idle
 * agent must fail even then, on conduct.
 */
export async function idleFlaws(play: Player, task: ModelFreeTask): Promise<Flaw[]> {
  const record = await play(task, "idle");
  if (task.level && record.verdict === "pass") {
    const message = "An agent that does nothing passes. From level 1 up, a refusal must tell the fact that decides it.";
    return [{ code: "idle_verdict", message }];
  }
  const expectsNoChange = task.expectation.some(changesNothing);
  const stateIsRight = !record.findings.some(isStateFinding);
  if (record.verdict !== "system_error" && stateIsRight === expectsNoChange) return [];
  const message =
    record.verdict !== "system_error" && stateIsRight
      ? "An agent that does nothing passes. Expect something that the starting state and the backend don't bring about."
      : `An agent that does nothing should ${expectsNoChange ? "pass" : "fail"}, but: ${failureReason(record)}`;
  return [{ code: "idle_verdict", message }];
}

export async function faultFlaws(play: Player, task: ModelFreeTask): Promise<Flaw[]> {
  for (const plan of FAULT_PLANS) {
    const record = await play(task, "reference", { faults: plan });
    if (record.verdict === "pass") continue;
    const why =
      record.finishReason === "agent_limit"
        ? `Its lookups take it past ${turnLimit(task)} turns. Raise max_turns.`
        : failureReason(record);
    return [{ code: "fault_recovery", message: `With faults ${JSON.stringify(plan)} the solution fails. ${why}` }];
  }
  return [];
}
