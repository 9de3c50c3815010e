// Converts a saved trial back to the types that the code works with. `to-trial.ts` goes the other way.
import type { EpisodeRecord } from "../../episode/index.js";
import { type Event, eventsOf, type Message, type ToolCall, type ToolResult } from "../../events/index.js";
import type { Usage } from "../../models/index.js";
import type { GradingInput } from "../../scenario/index.js";
import type { Attempt } from "./to-trial.js";
import type { RecordedCall, RecordedMessage, RecordedResult, RecordedUsage, Trial } from "./trial.js";

export function fromRecordedUsage(recorded: RecordedUsage): Usage {
  return {
    requests: recorded.requests,
    input: recorded.input_tokens,
    cachedInput: recorded.cached_input_tokens,
    output: recorded.output_tokens,
    reasoning: recorded.reasoning_tokens,
    costUsd: recorded.cost_usd,
  };
}

function callFrom({ parse_error, raw_arguments, verbatim_arguments, ...call }: RecordedCall): ToolCall {
  return { ...call, parseError: parse_error, rawArguments: raw_arguments, verbatimArguments: verbatim_arguments };
}

function resultFrom({ direct_response, ...result }: RecordedResult): ToolResult {
  return { ...result, directResponse: direct_response };
}

function messageFrom(recorded: RecordedMessage): Message {
  if (recorded.role === "tool") return resultFrom(recorded);
  return recorded.role === "calls" ? { role: "calls", calls: recorded.calls.map(callFrom) } : recorded;
}

/** Rebuilds the episode's log from its transcript and the private notes that were saved beside it. */
function eventsFrom(trial: Trial, transcript: readonly Message[]): Event[] {
  const events = eventsOf(transcript);
  const lost = trial.lost_results?.map(({ index, text }) => ({ index, lostResult: text })) ?? [];
  const { call_effects, user_notes = [], tool_questions = [] } = trial;
  for (const { index, ...notes } of [...call_effects, ...user_notes, ...lost, ...tool_questions]) {
    const event = events[index];
    if (event) events[index] = { ...event, ...notes };
  }
  return events;
}

/** What grading needs, to grade a saved trial again. */
export function gradingInputOf(trial: Trial): GradingInput {
  const transcript = trial.transcript.map(messageFrom);
  return {
    effects: trial.effects,
    events: eventsFrom(trial, transcript),
    userCalls: trial.user_calls?.map(({ calls, results, ...place }) => ({
      kind: "user_calls",
      by: "user",
      ...place,
      calls: calls.map(callFrom),
      results: results.map(resultFrom),
    })),
    transcript,
    reply: trial.reply,
    finishReason: trial.finish_reason,
    evidence: trial.evidence,
  };
}

/** With `attemptOf`, the inverse of `trialOf`. An interrupted attempt has no verdict, and comes back as an error. */
export function episodeRecordOf(trial: Trial): EpisodeRecord {
  return {
    ...gradingInputOf(trial),
    verdict: trial.verdict === "interrupted" ? "system_error" : trial.verdict,
    reward: trial.reward,
    stage: trial.stage ?? undefined,
    error: trial.error ?? undefined,
    episodeId: trial.episode_id,
    scenario: trial.scenario,
    scenarioHash: trial.scenario_hash,
    taskUid: trial.task_uid,
    tags: trial.tags,
    findings: trial.findings,
    rubrics: trial.rubrics,
    expected: trial.expected,
    flags: trial.flags,
    detail: trial.detail ?? undefined,
    rewardParts: trial.components,
    native: trial.native,
    turns: trial.turns,
    user: trial.user,
    unmatchedQuestions: trial.unmatched_questions,
    usage: { user: fromRecordedUsage(trial.usage.user), judge: fromRecordedUsage(trial.usage.judge) },
  };
}

export function attemptOf(trial: Trial): Attempt {
  return {
    model: trial.model,
    repetition: trial.repetition,
    attempt: trial.attempt,
    usage: fromRecordedUsage(trial.usage.agent),
    reasoning: trial.reasoning,
    asides: trial.asides,
    modelReplies: trial.model_replies,
    agentOutput: trial.agent_output,
    totalMs: trial.timings.total_ms ?? undefined,
    agentMs: trial.timings.agent_ms ?? undefined,
  };
}
