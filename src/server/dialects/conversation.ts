import type { z } from "zod";
import { batchRefusalOf } from "../../client/index.js";
import {
  type CallRequest,
  callFromClient,
  type Ending,
  type Episode,
  type Step,
  UnreadableArguments,
} from "../../episode/index.js";
import { parseUntrusted } from "../../errors/index.js";
import type { ToolResult } from "../../events/index.js";
import { TimeSlice } from "../../process/index.js";
import {
  type ConversationObservation,
  conversationActionSchema,
  conversationObservationSchema,
  finishReasonOf,
  publicConversationActionSchema,
  type Result,
  type WireCall,
  wireMessages,
  wireTools,
} from "../../protocol/index.js";
import { usesVerbatimArguments } from "../../scenario/index.js";
import { isJsonObject, type JsonObject, listOf, stringifyJson } from "../../world/index.js";
import { failureText, NO_EPISODE, parseRequest } from "../request-error.js";
import type { Dialect, Session } from "../sessions/session.js";

type Action = z.output<typeof conversationActionSchema>;
type CommonKey = "task_uid" | "steps_taken" | "system_error" | "messages" | "metadata";
type KindFields<Each = ConversationObservation> = Each extends unknown ? Omit<Each, CommonKey> : never;

const NO_METADATA = {};

/** Completes an observation, in place, with the fields that every kind has, and wraps it in a result. */
function toResult(session: Session, fields: KindFields, reward: number | null): Result {
  const { episode } = session;
  const observation = fields as ConversationObservation;
  observation.task_uid = episode?.taskUid;
  observation.steps_taken = session.steps;
  observation.system_error = episode?.ending?.verdict === "system_error";
  if (episode && (session.sendsMessages || fields.kind === "reset")) {
    observation.messages = wireMessages(episode.prompt("conversation"), episode.transcript);
  }
  const components = episode?.ending?.components;
  observation.metadata = components ? { components } : NO_METADATA;
  return { observation, reward, done: episode?.ending !== undefined };
}

function finalResult(session: Session, { verdict, finishReason, reward, stage }: Ending): Result {
  const failed = verdict === "system_error";
  const test_summary = {
    passed: verdict === "pass",
    graded: !failed,
    is_system_error: failed,
    infrastructure_stage: stage,
  };
  const outcome = { finish_reason: finishReason, reward_type: verdict, test_summary };
  if (!session.episode?.opening)
    return toResult(session, { kind: "error", error: failureText(stage), ...outcome }, reward);
  const response = lastReply(session.episode);
  return toResult(
    session,
    { kind: "terminal", response, ...outcome, error: failed ? failureText(stage) : undefined },
    reward,
  );
}

function lastReply({ transcript }: Episode): string | undefined {
  const last = transcript.findLast((message) => message.role === "assistant");
  return last && "text" in last ? last.text : undefined;
}

/** Converts calls from the wire. A batch over the limit becomes one refused call, as it does in our clients. */
async function callRequests(
  { limits }: Session,
  calls: readonly WireCall[],
  verbatim: boolean,
): Promise<CallRequest[]> {
  const read = ({ name, arguments: written, call_id: id, parse_error: parseError }: WireCall): CallRequest => {
    const call = callFromClient(name, written, verbatim, id ?? undefined);
    return typeof parseError === "string" ? { ...call, parseError } : call;
  };
  const [first] = calls;
  if (first && calls.length > limits.batch_calls) {
    // The outline of an unreadable request holds only some of its calls, so their count would mislead.
    if (first.arguments instanceof UnreadableArguments) return [read(first)];
    return [batchRefusalOf(read(first), calls.length, limits.batch_calls)];
  }
  // Arguments that came as JSON text are parsed only now.
  const slice = new TimeSlice();
  const batch: CallRequest[] = [];
  for (const call of calls) {
    batch.push(read(call));
    if (slice.isOver) await slice.next();
  }
  return batch;
}

/**
 * Converts names, ids and content that are not strings into strings. A harness passes on whatever the model produced,
 * including null for a reply without text, and the agent's mistake must not become a protocol error.
 */
function withTextFields(data: unknown): unknown {
  const asText = (part: JsonObject, ...keys: string[]): JsonObject => {
    const wrong = keys.filter((key) => part[key] !== undefined && typeof part[key] !== "string");
    const text = (key: string): string => (part[key] === null ? "" : stringifyJson(part[key]));
    return { ...part, ...Object.fromEntries(wrong.map((key) => [key, text(key)])) };
  };
  if (!isJsonObject(data)) return data;
  const callsKey = data.type === "call_tool" ? "parallel_tool_calls" : "terminal_tool_calls";
  const calls = listOf(data[callsKey]).map((call) => (isJsonObject(call) ? asText(call, "name", "call_id") : call));
  if (calls.length === 0) return asText(data, "tool_name", "call_id", "content");
  // Beside calls, null content means that there is no message.
  return { ...(data.content === null ? data : asText(data, "content")), [callsKey]: calls };
}

function act(session: Session, episode: Episode, action: Exclude<Action, { type: "list_tools" }>): Promise<Step> {
  if (action.type === "_finish") return episode.finish(finishReasonOf(action.reason));
  const verbatim = usesVerbatimArguments(episode.scenario);
  if (action.type === "submit_message") {
    const { content = null, terminal_tool_calls: last, tool_calls_before_content: callsFirst } = action;
    if (!last?.length) return episode.say(content);
    return callRequests(session, last, verbatim).then((terminalCalls) =>
      episode.say(content, { terminalCalls, callsFirst: callsFirst ?? false }),
    );
  }
  const { tool_name: name, call_id: id, metadata } = action;
  const aside = typeof metadata?.aside === "string" ? metadata.aside : undefined;
  if (typeof name === "string")
    return episode.call([callFromClient(name, action.arguments, verbatim, id ?? undefined)], aside);
  return callRequests(session, action.parallel_tool_calls ?? [], verbatim).then((calls) => episode.call(calls, aside));
}

function stepFields(action: Action, { results = [], userMessage = "" }: Step): KindFields {
  if (action.type !== "call_tool") {
    return {
      kind: "user",
      response: (action.type === "submit_message" && action.content) || "",
      user_message: userMessage,
    };
  }
  if (typeof action.tool_name === "string") {
    const { name, id, content, error, directResponse } = results[0] as ToolResult;
    return {
      kind: "tool",
      tool_name: name,
      call_id: id,
      tool_result: content,
      tool_error: error,
      direct_response: directResponse,
    };
  }
  const tool_results = results.map(({ name, id, content, error, directResponse }) => ({
    name,
    call_id: id,
    content,
    tool_error: error,
    direct_response: directResponse,
  }));
  return { kind: "tool_batch", tool_results };
}

/** The dialect for clients that send messages as well as tool calls. */
export const conversationDialect: Dialect = {
  schemas: {
    action: conversationActionSchema,
    publicAction: publicConversationActionSchema,
    observation: conversationObservationSchema,
  },

  resetResult(session) {
    const episode = session.episode as Episode;
    const { opening, ending } = episode;
    if (!opening || ending) return finalResult(session, ending as Ending);
    const instructions = {
      system_instructions: episode.prompt("conversation")[0],
      bot_instructions: opening.botInstructions,
    };
    return toResult(
      session,
      { kind: "reset", task: opening.request, ...instructions, tools: wireTools(opening.tools) },
      null,
    );
  },

  async step(session, data) {
    const action =
      parseUntrusted(conversationActionSchema, data).data ??
      parseRequest(conversationActionSchema, withTextFields(data));
    const { episode } = session;
    if (episode?.ending) return finalResult(session, episode.ending);
    if (action.type === "list_tools") {
      const tools = wireTools(await session.tools());
      session.steps++;
      return toResult(session, { kind: "tools", tools }, 0);
    }
    if (!episode) return toResult(session, { kind: "error", error: NO_EPISODE }, 0);
    const acting = act(session, episode, action);
    session.steps++;
    const step = await acting;
    session.checkOpen();
    return step.ending ? finalResult(session, step.ending) : toResult(session, stepFields(action, step), 0);
  },
};
