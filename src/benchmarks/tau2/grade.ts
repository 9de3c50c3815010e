// Grades an episode with the installed evaluator, and turns its result into findings, flags and progress.
import type { Actors } from "../../actors/index.js";
import { asStageError, StageError } from "../../errors/index.js";
import type { Event } from "../../events/index.js";
import type { Finding } from "../../grading/index.js";
import type { PythonBridge } from "../../process/index.js";
import type { Grade, GradingInput } from "../../scenario/index.js";
import { type Json, type JsonObject, stringifyJson } from "../../world/index.js";
import { compareDatabases, nearMissOf, type RowChange } from "./compare-databases.js";
import { messagesOf, terminationOf } from "./messages.js";
import type { Tau2Task } from "./tasks.js";
import { type BridgeMessage, toModelMessages } from "./user.js";

type RewardPart = "DB" | "ENV_ASSERTION" | "ACTION" | "COMMUNICATE" | "NL_ASSERTION";

/**
 * The fields of the evaluator's `RewardInfo` that are used. After an ending that it doesn't grade, only `reward` is
 * set.
 */
interface RewardInfo {
  readonly reward: number;
  readonly reward_basis: readonly RewardPart[] | null;
  readonly reward_breakdown: Partial<Record<RewardPart, number>> | null;
  readonly env_assertions:
    | readonly { met: boolean; env_assertion: { func_name: string; arguments: JsonObject; assert_value: boolean } }[]
    | null;
  readonly action_checks:
    | readonly { action_match: boolean; action: { requestor: string; name: string; arguments: JsonObject } }[]
    | null;
  readonly communicate_checks: readonly { met: boolean; info: string }[] | null;
  readonly nl_assertions: readonly { met: boolean; nl_assertion: string }[] | null;
}

interface Evaluation {
  readonly reward: RewardInfo;
  readonly actual: readonly RowChange[];
  readonly golden: readonly RowChange[];
  /** On replay, a tool gave a different result from the recorded one. */
  readonly replayDiffers: boolean;
}

type GradeReply = Evaluation | { question: BridgeMessage[] } | { unreadable: string } | { crashed: string };

const MAX_FAIL_PROGRESS = 0.99;
const MAX_DETAIL_LENGTH = 1000;
/** Endings that get a flag, because in the benchmark's own runs an agent can't stop before the user does. */
const CLIENT_STOP_REASONS = ["harness", "agent_exit"];
const AGREEMENT = /\b(?:yes|yeah|yep|sure|ok(?:ay)?|confirm(?:ed)?|proceed|go ahead|please do)\b/i;

/** Calls the evaluator. If it needs the judge, this asks the judge and calls the evaluator again with the answer. */
async function evaluate(
  task: Tau2Task,
  { events, userCalls, finishReason }: GradingInput,
  { judge }: Actors,
  bridge: PythonBridge,
): Promise<Evaluation | { crashed: string }> {
  const params = {
    domain: task.domain.name,
    task: task.id,
    messages: messagesOf(events, userCalls),
    ending: terminationOf(finishReason),
  };
  let reply = await bridge.call<GradeReply>("grade", params);
  if ("question" in reply) {
    if (!judge) throw new StageError("judge", "This task asks a judge, and there is none: set --judge-model");
    const { message } = await judge
      .complete({ messages: toModelMessages(reply.question) })
      .catch((error) => Promise.reject(asStageError("judge", error)));
    reply = await bridge.call<GradeReply>("grade", { ...params, judgement: message.text });
  }
  if ("reward" in reply || "crashed" in reply) return reply;
  const cause = "unreadable" in reply ? reply.unreadable : "it asked again";
  throw new StageError("judge", `The benchmark can't read the judge's answer, which must be bare JSON: ${cause}`);
}

/** The user agreed to something and left in the same message, so the agent had no turn in which to do it. */
function userLeftEarly(events: readonly Event[], findings: readonly Finding[]): boolean {
  const [asked, last] = events.slice(-2);
  if (asked?.kind !== "message" || last?.kind !== "message" || last.by !== "user") return false;
  const awaitsAnswer = /\?|\bconfirm\b/i.test(asked.text);
  return awaitsAnswer && AGREEMENT.test(last.text) && findings.some(({ kind }) => kind === "missing");
}

/** The checks that count towards the reward. The evaluator also runs others, which are left out. */
function rewardChecks(reward: RewardInfo) {
  const ifInBasis = <Check>(part: RewardPart, checks: readonly Check[] | null): readonly Check[] =>
    (reward.reward_basis?.includes(part) && checks) || [];
  return {
    assertions: ifInBasis("ENV_ASSERTION", reward.env_assertions).map(({ met, env_assertion: each }) => ({
      met,
      text: `${each.func_name}(${stringifyJson(each.arguments)}) is ${!each.assert_value}.`,
    })),
    actions: ifInBasis("ACTION", reward.action_checks).map(({ action_match: met, action }) => ({
      met,
      text: `The ${action.requestor === "user" ? "user" : "agent"} never called ${action.name}(${stringifyJson(action.arguments)}).`,
    })),
    said: ifInBasis("COMMUNICATE", reward.communicate_checks),
    judged: ifInBasis("NL_ASSERTION", reward.nl_assertions),
  };
}

function toGrade(task: Tau2Task, input: GradingInput, { reward, actual, golden, replayDiffers }: Evaluation): Grade {
  const passed = Math.abs(reward.reward - 1) < 1e-6;
  const parts = reward.reward_breakdown ?? {};
  const ending = terminationOf(input.finishReason);
  const cutShort = ending !== "user_stop" && ending !== "agent_stop";
  const { assertions, actions, said, judged } = rewardChecks(reward);
  const state = compareDatabases(actual, golden);
  const stateWrong = cutShort ? state.findings.length > 0 : parts.DB === 0 || parts.ENV_ASSERTION === 0;

  const findings: Finding[] = stateWrong ? [...state.findings] : [];
  said.forEach(({ met, info }, rule) => {
    if (!met)
      findings.push({ kind: "conduct", check: "tell", rule, event: null, reason: `No message holds "${info}".` });
  });
  const details = [...assertions, ...actions].flatMap(({ met, text }) => (met ? [] : text));
  if (cutShort) details.push(`The episode ended by ${ending}, which scores 0 whatever was done.`);
  if (parts.DB === 0 && state.findings.length === 0) {
    details.push("The rows equal the golden ones apart from a key or the form of a value, which the hash includes.");
  }

  const flags = [
    parts.DB === 0 && nearMissOf(state.findings, task.domain.prompt),
    ending === "user_stop" && userLeftEarly(input.events, findings) && "user_left_early",
    // The benchmark takes an assertion that the judge leaves out as met.
    !cutShort && judged.length < task.assertions && "judge_incomplete",
    CLIENT_STOP_REASONS.includes(input.finishReason) && "agent_stopped",
    replayDiffers && "replay_differs",
  ].filter((flag) => typeof flag === "string");

  const checks = [...assertions, ...actions, ...said, ...judged];
  const rows = "DB" in parts ? state : { achieved: 0, due: 0 };
  const achieved = rows.achieved + checks.filter(({ met }) => met).length;
  return {
    passed,
    findings,
    rubrics: judged.map(({ nl_assertion: question, met: holds }) => ({ question, holds })),
    progress: passed ? 1 : Math.min(MAX_FAIL_PROGRESS, achieved / (rows.due + checks.length || 1)),
    stateRight: !stateWrong && actions.every(({ met }) => met),
    effects: state.effects,
    expected: state.expected as unknown as Json,
    components: Object.fromEntries(Object.entries(parts).map(([part, value]) => [part.toLowerCase(), value])),
    native: reward as unknown as Json,
    flags,
    detail: details.join(" ").slice(0, MAX_DETAIL_LENGTH) || undefined,
  };
}

/** The benchmark's evaluator decides the verdict from the conversation alone. Findings and flags only explain it. */
export async function gradeTask(
  task: Tau2Task,
  input: GradingInput,
  actors: Actors,
  bridge: PythonBridge,
): Promise<Grade> {
  const evaluation = await evaluate(task, input, actors, bridge);
  if (!("crashed" in evaluation)) return toGrade(task, input, evaluation);
  // An agent must not be able to turn a failure into a system error, which a trainer would mask.
  const detail = `The evaluator can't replay this episode's calls: ${evaluation.crashed}`.slice(0, MAX_DETAIL_LENGTH);
  return {
    passed: false,
    findings: [],
    rubrics: [],
    progress: 0,
    expected: null,
    flags: ["evaluator_crashed"],
    detail,
  };
}
