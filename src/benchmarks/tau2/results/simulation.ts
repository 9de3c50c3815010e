// Converts one simulation of a results file to an episode's log and usage.
import {
  type Event,
  keepVerbatim,
  type ToolCall,
  type ToolResult,
  toMessage,
  type UserCallsEvent,
} from "../../../events/index.js";
import { type Model, NO_USAGE, type Usage } from "../../../models/index.js";
import type { GradingInput } from "../../../scenario/index.js";
import type { Simulation } from "./results-file.js";

/** Endings that score 0. An imported trial keeps the benchmark's name for them, and an export writes it back. */
export const TAU2_ONLY_ENDINGS: readonly string[] = [
  "timeout",
  "user_error",
  "context_window_exceeded",
  "unexpected_error",
];

const FINISH_REASONS = new Map([
  ["user_stop", "user_done"],
  ["agent_stop", "done"],
  ["infrastructure_error", "system_error"],
]);

type Messages = NonNullable<Simulation["messages"]>;

/** The results that follow the message at `index`, in the order of its calls. */
function resultsOf(messages: Messages, index: number, calls: readonly ToolCall[]): ToolResult[] {
  const results: ToolResult[] = [];
  for (const { id, name } of calls) {
    const message = messages[index + 1 + results.length];
    if (message?.role !== "tool") break;
    const error = message.error ? "execution_error" : undefined;
    results.push({ role: "tool", id, name, content: message.content ?? "", error });
  }
  return results;
}

export function simulationInput({ messages: given, termination_reason: ending }: Simulation): GradingInput {
  const messages = given ?? [];
  const events: Event[] = [];
  const userCalls: UserCallsEvent[] = [];
  let reply = "";
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool" || message.role === "system") continue;
    const by = message.role === "user" ? "user" : "agent";
    const text = message.content ?? "";
    const calls = (message.tool_calls ?? []).map(({ id, name, arguments: args }, at) => {
      return { id: id || `call_${index}_${at}`, name, ...keepVerbatim(args) };
    });
    const results = resultsOf(messages, index, calls);
    if (calls.length === 0) {
      events.push({ kind: "message", by, text });
      if (by === "agent") reply = text;
    } else if (by === "user") {
      userCalls.push({ kind: "user_calls", by, before: events.length, text: text || undefined, calls, results });
    } else {
      if (text) events.push({ kind: "message", by, text });
      events.push({ kind: "batch", calls });
      events.push(...results.map((result, at): Event => ({ kind: "call", call: calls[at] as ToolCall, result })));
    }
  }
  const finishReason = FINISH_REASONS.get(ending) ?? ending;
  return { effects: [], events, userCalls, transcript: events.map(toMessage), reply, finishReason };
}

/** The messages that a model wrote for one side, which excludes the agent's fixed greeting. */
const messagesWrittenBy = ({ messages }: Simulation, side: "assistant" | "user") =>
  (messages ?? []).flatMap((message, at) =>
    message.role !== "tool" && message.role === side && (at > 0 || side === "user") ? message : [],
  );

/** How many messages the agent wrote. */
export const agentTurnsOf = (simulation: Simulation): number => messagesWrittenBy(simulation, "assistant").length;

/** The totals that afterstate's export added to the file, or else the sums over the messages. */
export function usageOf(simulation: Simulation, role: "agent" | "user" | "judge"): Usage {
  const sums = simulation.info?.afterstate_usage?.[role];
  if (sums) {
    return {
      requests: sums.requests,
      input: sums.input_tokens ?? null,
      cachedInput: sums.cached_input_tokens ?? null,
      output: sums.output_tokens ?? null,
      reasoning: sums.reasoning_tokens ?? null,
      costUsd: sums.cost_usd ?? null,
    };
  }
  if (role === "judge") return NO_USAGE;
  const side = role === "agent" ? "assistant" : role;
  const written = messagesWrittenBy(simulation, side);
  const total = (key: "prompt_tokens" | "completion_tokens"): number | null =>
    written.reduce<number | null>((sum, { usage }) => {
      const tokens = usage?.[key] ?? null;
      return sum === null || tokens === null ? null : sum + tokens;
    }, 0);
  return {
    requests: written.length,
    input: total("prompt_tokens"),
    cachedInput: null,
    output: total("completion_tokens"),
    reasoning: null,
    costUsd: (side === "user" ? simulation.user_cost : simulation.agent_cost) ?? null,
  };
}

/** A judge that repeats the answers recorded in the file, so that an import calls no model. */
export function recordedJudge({ reward_info }: Simulation): Model {
  const results = (reward_info?.nl_assertions ?? []).map(({ nl_assertion, met, justification }) => ({
    expectedOutcome: nl_assertion,
    metExpectation: met,
    reasoning: String(justification ?? ""),
  }));
  const message = { role: "assistant", text: JSON.stringify({ results }), calls: [] } as const;
  return {
    id: "recorded",
    settings: {},
    complete: async () => ({ message, truncated: false, usage: NO_USAGE }),
    async probe() {},
  };
}
