// Converts an episode's record to the trial that is saved. `from-trial.ts` goes the other way.
import type { EpisodeRecord } from "../../episode/index.js";
import type { Event, Message, ToolCall, ToolResult } from "../../events/index.js";
import { NO_USAGE, type Usage } from "../../models/index.js";
import type { RecordedCall, RecordedMessage, RecordedResult, RecordedUsage, TranscriptNote, Trial } from "./trial.js";

/** What the evaluator knows of an attempt, beside the episode's own record. */
export interface Attempt {
  /** An id from the manifest's `models`. */
  readonly model: string;
  /** Counted from 1, as is `attempt`. */
  readonly repetition: number;
  readonly attempt: number;
  /** What the agent spent on this attempt alone: reports add up every line. */
  readonly usage: Usage;
  /** The agent's reasoning, by the index of the transcript entry that it led to. */
  readonly reasoning?: readonly TranscriptNote[] | undefined;
  /** The text that came with tool calls, by the index of their `calls` entry. */
  readonly asides?: readonly TranscriptNote[] | undefined;
  readonly modelReplies?: Trial["model_replies"];
  readonly agentOutput?: string | undefined;
  readonly totalMs?: number | undefined;
  /** The part of `totalMs` spent waiting for the agent. */
  readonly agentMs?: number | undefined;
}

/** An endpoint may report a negative or non-finite amount. That is saved as unknown, so that the trial isn't lost. */
const validAmount = (amount: number | null): number | null =>
  amount !== null && Number.isFinite(amount) && amount >= 0 ? amount : null;

export function toRecordedUsage(usage: Usage): RecordedUsage {
  return {
    requests: usage.requests,
    input_tokens: validAmount(usage.input),
    cached_input_tokens: validAmount(usage.cachedInput),
    output_tokens: validAmount(usage.output),
    reasoning_tokens: validAmount(usage.reasoning),
    cost_usd: validAmount(usage.costUsd),
  };
}

function recordedCall({
  id,
  name,
  arguments: args,
  parseError,
  rawArguments,
  verbatimArguments,
}: ToolCall): RecordedCall {
  return {
    id,
    name,
    arguments: args,
    parse_error: parseError,
    raw_arguments: rawArguments,
    verbatim_arguments: verbatimArguments,
  };
}

function recordedResult({ role, id, name, content, error, directResponse }: ToolResult): RecordedResult {
  return { role, id, name, content, error, direct_response: directResponse };
}

function recordedMessage(message: Message): RecordedMessage {
  if (message.role === "tool") return recordedResult(message);
  if (message.role === "calls") return { role: "calls", calls: message.calls.map(recordedCall) };
  return { role: message.role, text: message.text };
}

function recordedUserCalls({ userCalls }: EpisodeRecord): Trial["user_calls"] {
  if (!userCalls?.length) return undefined;
  return userCalls.map(({ before, text, calls, results }) => ({
    before,
    text,
    calls: calls.map(recordedCall),
    results: results.map(recordedResult),
  }));
}

/** What the log holds beyond the transcript. */
function privateNotes(
  events: readonly Event[],
): Pick<Trial, "call_effects" | "user_notes" | "lost_results" | "tool_questions"> {
  const calls = events.flatMap((event, index) => (event.kind === "call" ? [{ index, event }] : []));
  const userNotes = events.flatMap((event, index) =>
    event.kind === "message" && (event.told || event.answers)
      ? [{ index, told: event.told, answers: event.answers }]
      : [],
  );
  const lost = calls.flatMap(({ index, event: { lostResult: text } }) => (text === undefined ? [] : [{ index, text }]));
  const asked = calls.flatMap(({ index, event: { questions } }) => (questions ? [{ index, questions }] : []));
  return {
    call_effects: calls.flatMap(({ index, event: { effects } }) => (effects ? [{ index, effects }] : [])),
    user_notes: userNotes.length ? userNotes : undefined,
    lost_results: lost.length ? lost : undefined,
    tool_questions: asked.length ? asked : undefined,
  };
}

const roundMs = (ms: number | undefined): number | null =>
  ms === undefined ? null : Math.max(0, Math.round(ms * 100) / 100);

export function trialOf(record: EpisodeRecord, attempt: Attempt): Trial {
  const problems = {
    missing: 0,
    wrong: 0,
    extra: 0,
    rubric: record.rubrics.filter(({ holds }) => !holds).length,
    conduct: 0,
  };
  for (const { kind } of record.findings) problems[kind]++;
  return {
    task_uid: record.taskUid,
    model: attempt.model,
    repetition: attempt.repetition,
    attempt: attempt.attempt,
    verdict: record.verdict,
    stage: record.stage ?? null,
    error: record.error ?? null,
    finish_reason: record.finishReason,
    reward: record.reward,
    scenario: record.scenario,
    scenario_hash: record.scenarioHash,
    tags: [...record.tags],
    episode_id: record.episodeId,
    recorded_at: new Date().toISOString(),
    user: record.user,
    turns: record.turns,
    unmatched_questions: record.unmatchedQuestions,
    flags: [...record.flags],
    problems,
    usage: {
      agent: toRecordedUsage(attempt.usage),
      user: toRecordedUsage(record.usage.user),
      judge: toRecordedUsage(record.usage.judge),
    },
    timings: { total_ms: roundMs(attempt.totalMs), agent_ms: roundMs(attempt.agentMs) },
    prompts: null,
    toolset: null,
    findings: record.findings,
    rubrics: record.rubrics,
    detail: record.detail ?? null,
    reply: record.reply,
    expected: record.expected,
    effects: record.effects,
    ...privateNotes(record.events),
    user_calls: recordedUserCalls(record),
    components: record.rewardParts,
    native: record.native,
    evidence: record.evidence,
    transcript: record.transcript.map(recordedMessage),
    reasoning: attempt.reasoning ?? [],
    asides: attempt.asides ?? [],
    model_replies: attempt.modelReplies,
    agent_output: attempt.agentOutput,
  };
}

/** Whatever is known of an episode that left no record of its own. */
export type PartialRecord = Pick<EpisodeRecord, "scenario" | "scenarioHash" | "taskUid"> & Partial<EpisodeRecord>;

/** Fills in the rest as a `system_error` in which nothing happened. */
export function completeRecord(known: PartialRecord): EpisodeRecord {
  return {
    verdict: "system_error",
    finishReason: "system_error",
    reward: 0,
    episodeId: "",
    tags: [],
    effects: [],
    transcript: [],
    reply: "",
    findings: [],
    rubrics: [],
    expected: null,
    flags: [],
    events: [],
    turns: 0,
    user: "none",
    unmatchedQuestions: 0,
    usage: { user: NO_USAGE, judge: NO_USAGE },
    ...known,
  };
}

/** The trial to save for an attempt that Ctrl-C or a cost cap stopped. Reports count only its usage. */
export function interruptedTrial(known: PartialRecord, attempt: Attempt): Trial {
  return asInterrupted(trialOf(completeRecord(known), attempt));
}

/** Marks an attempt as interrupted, so that it is neither scored nor counted as an error. */
export function asInterrupted(trial: Trial): Trial {
  return { ...trial, verdict: "interrupted", finish_reason: "interrupted", reward: 0, stage: null, error: null };
}
