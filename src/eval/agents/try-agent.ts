// The check that `doctor` makes of an agent program or service: it plays the first turns of one task, ungraded.

import { randomUUID } from "node:crypto";
import { Episode, type EpisodeLimits } from "../../episode/index.js";
import { messageOf } from "../../errors/index.js";
import { crashedOrTimedOut } from "../../events/index.js";
import type { Model, ModelDiagnosis } from "../../models/index.js";
import { onOneLine } from "../../process/index.js";
import { dollars, formatCount } from "../../report/index.js";
import type { Scenario, Task } from "../../scenario/index.js";
import { agentHandleOf } from "../environments/local.js";
import type { Agent } from "./agent.js";
import { AgentLog } from "./agent-log.js";

/** Three turns are enough for a question, a call and a reply. */
const MAX_TURNS = 3;
const MAX_QUOTED_CHARS = 400;

/** Throws when the agent's preflight fails, or the task can't start. */
export async function tryAgent(
  agent: Agent,
  scenario: Scenario,
  task: Task,
  setup: { readonly limits: EpisodeLimits; readonly user: Model | undefined },
): Promise<ModelDiagnosis> {
  const { limits, user } = setup;
  await agent.preflight?.();
  const shortTask = { ...task, needsJudge: false, maxTurns: MAX_TURNS };
  const episode = await Episode.start(scenario, shortTask, { id: randomUUID(), limits, actors: { user } });
  const handle = agentHandleOf(episode, task, limits);
  if (!handle) throw new Error(`${agent.id} was not tried, since ${task.uid} can't start: ${episode.record?.error}`);
  const noUserNote = episode.allowance?.hasUser ? "" : " The task has no user, so no conversation was tried.";
  const log = new AgentLog();
  const failure = await agent.play(handle, log, new AbortController().signal).catch(messageOf);
  await episode.abandon();

  const { usage, output, errorMessage } = log;
  const { finishReason = "", stage, error } = episode.record ?? {};
  const diagnosis = (status: ModelDiagnosis["status"], code: string, text: string): ModelDiagnosis => {
    return { status, code, message: `${agent.id} in ${task.uid}: ${text}`.trim(), usage };
  };
  if (stage === "provider" || (failure && !episode.record))
    return diagnosis("failed", "provider", `${failure ?? error}`);
  if (crashedOrTimedOut(finishReason)) {
    return diagnosis("failed", finishReason, `${errorMessage} ${onOneLine(output).slice(-MAX_QUOTED_CHARS)}`);
  }
  const agentEntries = episode.transcript.slice(handle.opening.history.length);
  const [calls = 0, replies = 0] = ["tool", "assistant"].map(
    (role) => agentEntries.filter((each) => each.role === role).length,
  );
  if (calls + replies === 0) return diagnosis("warning", "empty_reply", "it called no tool, and wrote no reply.");
  const summary = `it made ${formatCount(calls, "tool call")} and wrote ${formatCount(replies, "message")}.${noUserNote}`;
  if (usage.costUsd !== null) return diagnosis("ok", "ok", `${summary} That cost ${dollars(usage.costUsd)}.`);
  if (!agent.settings.model) return diagnosis("ok", "ok", `${summary} For its cost, give --agent-model.`);
  const why = usage.requests === 0 ? "it sent no request" : "there is no price, or no usage was reported";
  return diagnosis("warning", "no_price", `${summary} Its cost is unknown, since ${why}.`);
}
