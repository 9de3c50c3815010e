// Converts an episode's log to the benchmark's message format.
import {
  argumentsToWrite,
  type Event,
  type ToolCall,
  type ToolResult,
  type UserCallsEvent,
  withUserCalls,
} from "../../events/index.js";
import type { JsonObject } from "../../world/index.js";

export type Requestor = "assistant" | "user";

interface Tau2Call {
  readonly id: string;
  readonly name: string;
  readonly arguments: JsonObject;
  readonly requestor: Requestor;
}

export type Tau2Message =
  | { readonly role: Requestor; readonly content: string | null; readonly tool_calls?: readonly Tau2Call[] }
  | {
      readonly role: "tool";
      readonly id: string;
      readonly content: string;
      readonly requestor: Requestor;
      readonly error: boolean;
    };

export type Termination = "user_stop" | "agent_stop" | "max_steps" | "too_many_errors" | "agent_error" | "user_error";

const TERMINATIONS = new Map<string, Termination>([
  ["user_done", "user_stop"],
  ["done", "agent_stop"],
  ["harness", "agent_stop"],
  ["agent_exit", "agent_stop"],
  ["no_user_llm", "agent_stop"],
  ["max_steps", "max_steps"],
  ["agent_limit", "max_steps"],
  ["too_many_errors", "too_many_errors"],
  ["user_error", "user_error"],
]);

/** The benchmark's name for a finish reason. It grades the two stops, and gives every other ending 0. */
export const terminationOf = (finishReason: string): Termination => TERMINATIONS.get(finishReason) ?? "agent_error";

interface AnsweredCall {
  readonly call: ToolCall;
  readonly result: ToolResult;
}

/**
 * The benchmark's own errors all start with "Error: ". Any other came from afterstate, before the tool saw the call.
 */
const reachedTool = ({ call, result }: AnsweredCall): boolean =>
  call.parseError === undefined && (!result.error || result.content.startsWith("Error: "));

/** A message with these calls, followed by their results. With no calls, it is only the text, if there is any. */
function callMessages(
  requestor: Requestor,
  text: string | undefined,
  answered: readonly AnsweredCall[],
): Tau2Message[] {
  if (answered.length === 0) return text ? [{ role: requestor, content: text }] : [];
  const tool_calls = answered.map(({ call }) => ({
    id: call.id,
    name: call.name,
    arguments: argumentsToWrite(call),
    requestor,
  }));
  const results = answered.map(({ call, result }): Tau2Message => {
    return { role: "tool", id: call.id, content: result.content, requestor, error: result.error !== undefined };
  });
  return [{ role: requestor, content: text || null, tool_calls }, ...results];
}

/**
 * The evaluator replays every call that it is given, so calls that never reached a tool are left out. With
 * `forUserModel`, such calls of the user's are kept, since its model must see their errors.
 */
export function messagesOf(
  events: readonly Event[],
  userCalls: readonly UserCallsEvent[] = [],
  forUserModel = false,
): Tau2Message[] {
  const log = withUserCalls(events, userCalls);
  return log.flatMap((event, index): Tau2Message[] => {
    if (event.kind === "call") return [];
    if (event.kind === "user_calls") {
      const answered = event.results.map((result, at) => ({ call: event.calls[at] as ToolCall, result }));
      return callMessages("user", event.text, forUserModel ? answered : answered.filter(reachedTool));
    }
    if (event.kind === "message") {
      if (event.by === "user") return [{ role: "user", content: event.text }];
      return log[index + 1]?.kind === "batch" ? [] : [{ role: "assistant", content: event.text }];
    }
    const before = log[index - 1];
    const textWithCalls = before?.kind === "message" && before.by === "agent" ? before.text : undefined;
    const answered: AnsweredCall[] = [];
    for (let at = index + 1, next = log[at]; next?.kind === "call"; next = log[++at]) {
      const { call, result, lostResult } = next;
      answered.push({
        call,
        result: lostResult === undefined ? result : { ...result, content: lostResult, error: undefined },
      });
    }
    const ran = answered.filter(reachedTool);
    // The user must never read text that the agent sent with calls, even if none of the calls ran.
    return forUserModel && ran.length === 0 ? [] : callMessages("assistant", textWithCalls, ran);
  });
}
