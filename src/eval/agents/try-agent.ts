// `doctor` for an agent program or service: the first turns of one task, which are not graded.

import { randomUUID } from "node:crypto";
import { Episode, type EpisodeLimits } from "../../episode/index.js";
import { messageOf } from "../../errors/index.js";
import { brokeDown } from "../../events/index.js";
import type { Model, ModelDiagnosis } from "../../models/index.js";
import { onOneLine } from "../../process/index.js";
import { counted, dollars } from "../../report/index.js";
import type { Scenario, Task } from "../../scenario/index.js";
import { seatOf } from "../environments/local.js";
import type { Agent } from "./agent.js";
import { AgentLog } from "./agent-log.js";

/** Enough for a question, a call and a reply. */
const MAX_TURNS = 3;
const QUOTED_OUTPUT = 400;

/** Throws when the agent's preflight fails, or the task can't start. */
export async function tryAgent(
  agent: Agent,
  scenario: Scenario,
  task: Task,
  setup: { readonly limits: EpisodeLimits; readonly user: Model | undefined },
): Promise<ModelDiagnosis> {
  const { limits, user } = setup;
  await agent.preflight?.();
  const short = { ...task, needsJudge: false, maxTurns: MAX_TURNS };
  const episode = await Episode.start(scenario, short, { id: randomUUID(), limits, actors: { user } });
  const seat = seatOf(episode, task, limits);
  if (!seat) throw new Error(`${agent.id} was not tried, since ${task.uid} can't start: ${episode.record?.error}`);
  const alone = episode.allowance?.hasUser ? "" : " The task has no user, so no conversation was tried.";
  const log = new AgentLog();
  const failure = await agent.play(seat, log, new AbortController().signal).catch(messageOf);
  await episode.abandon();

  const { usage, output, refusal } = log;
  const { finishReason = "", stage, error } = episode.record ?? {};
  const found = (status: ModelDiagnosis["status"], code: string, says: string): ModelDiagnosis => {
    return { status, code, message: `${agent.id} in ${task.uid}: ${says}`.trim(), usage };
  };
  if (stage === "provider" || (failure && !episode.record)) return found("failed", "provider", `${failure ?? error}`);
  if (brokeDown(finishReason)) {
    return found("failed", finishReason, `${refusal} ${onOneLine(output).slice(-QUOTED_OUTPUT)}`);
  }
  const own = episode.transcript.slice(seat.opening.history.length);
  const [calls = 0, replies = 0] = ["tool", "assistant"].map((role) => own.filter((each) => each.role === role).length);
  if (calls + replies === 0) return found("warning", "empty_reply", "it called no tool, and wrote no reply.");
  const did = `it made ${counted(calls, "tool call")} and wrote ${counted(replies, "message")}.${alone}`;
  if (usage.costUsd !== null) return found("ok", "ok", `${did} That cost ${dollars(usage.costUsd)}.`);
  if (!agent.settings.model) return found("ok", "ok", `${did} For its cost, give --agent-model.`);
  const why = usage.requests === 0 ? "it sent no request" : "there is no price, or no usage was reported";
  return found("warning", "no_price", `${did} Its cost is unknown, since ${why}.`);
}
