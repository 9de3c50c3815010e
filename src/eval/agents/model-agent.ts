import { refusalIfTooManyCalls } from "../../client/index.js";
import { messageOf } from "../../errors/index.js";
import type { Message, ToolResult } from "../../events/index.js";
import {
  type AssistantMessage,
  type Completion,
  hasUnparsedCall,
  type Model,
  ModelError,
  type ModelMessage,
  type ModelRequest,
} from "../../models/index.js";
import type { Agent, AgentHandle, Opening } from "./agent.js";
import type { AgentLog } from "./agent-log.js";

/** A model in a plain loop: no planning prompt, no nudges and no second chances, so that the score is the model's. */
export function modelAgent(model: Model): Agent {
  const { settings } = model;
  return {
    id: model.id,
    kind: "model",
    settings,
    coerceArguments: settings.coerce_arguments === true,
    model,
    async play(handle, log, signal) {
      try {
        await converse(model, handle, log, signal);
      } catch (error) {
        const reason = error instanceof ModelError ? finishReasonOfFailure(error, handle) : undefined;
        if (!reason) throw error;
        log.errorMessage = messageOf(error);
        await handle.finish(reason);
      } finally {
        if (model.settings.api !== settings.api) log.flags.add("switched_api");
      }
    },
  };
}

/** The finish reason for a failed request that counts against the model, or undefined if the provider is at fault. */
function finishReasonOfFailure({ kind }: ModelError, { contextOverflow }: AgentHandle): string | undefined {
  if (kind === "output") return "output_refused";
  return kind === "context" && contextOverflow === "graded" ? "context_limit" : undefined;
}

async function converse(model: Model, handle: AgentHandle, log: AgentLog, signal: AbortSignal): Promise<void> {
  const { tools } = handle.opening;
  const messages = conversationOf(handle.opening);
  for (let first = true; ; first = false) {
    log.checkpoint();
    signal.throwIfAborted();
    const completion = await requestCompletion(model, { messages, tools, first, signal, ...handle.requestStyle }, log);
    const message = limitBatch(completion.message, handle.batchCalls);
    const { text, calls, reasoning } = message;
    if (completion.truncated) log.flags.add("truncated");
    if (!calls.length && !text.trim()) log.flags.add("empty_reply");
    if (calls.some(({ parseError }) => parseError !== undefined)) log.flags.add("unreadable_call");
    if (hasUnparsedCall(message, tools)) log.flags.add("unparsed_tool_call");
    log.turns.push({ text, reasoning });

    const step = await (calls.length ? handle.call(calls, text) : handle.say(text));
    if (step.ending) return;
    messages.push(message);
    if (step.results) messages.push(...resultMessages(step.results));
    else messages.push({ role: "user", text: step.userMessage ?? "" });
  }
}

async function requestCompletion(model: Model, request: ModelRequest, log: AgentLog): Promise<Completion> {
  const started = performance.now();
  try {
    const completion = await model.complete(request);
    log.addUsage(completion.usage);
    return completion;
  } catch (error) {
    if (error instanceof ModelError && error.usage) log.addUsage(error.usage);
    throw error;
  } finally {
    log.agentMs += performance.now() - started;
  }
}

/**
 * Replaces a batch that has too many calls with one refused call. The batch is also kept out of the history, along with
 * its provider-specific items, because providers refuse to have one sent back.
 */
function limitBatch(message: AssistantMessage, limit: number): AssistantMessage {
  const refused = refusalIfTooManyCalls(message.calls, limit);
  return refused ? { ...message, calls: [refused], native: undefined } : message;
}

/** The messages that follow a batch: its results, and then what its tools said to the user in the agent's name. */
function resultMessages(results: readonly ToolResult[]): ModelMessage[] {
  return [
    ...results.map(({ id, name, content, error }): ModelMessage => {
      return { role: "tool", callId: id, name, text: content, isError: error !== undefined };
    }),
    ...results.flatMap(({ directResponse: text }): ModelMessage[] =>
      text === undefined ? [] : [{ role: "assistant", text, calls: [] }],
    ),
  ];
}

function conversationOf({ prompts, history }: Opening): ModelMessage[] {
  const messages: ModelMessage[] = prompts.map((text) => ({ role: "system", text }));
  const batch: ToolResult[] = [];
  history.forEach((entry: Message, index) => {
    if (entry.role === "tool") {
      batch.push(entry);
      if (history[index + 1]?.role !== "tool") messages.push(...resultMessages(batch.splice(0)));
    } else if (entry.role === "calls") messages.push({ role: "assistant", text: "", calls: entry.calls });
    else if (entry.role === "user") messages.push({ role: "user", text: entry.text });
    else messages.push({ role: "assistant", text: entry.text, calls: [] });
  });
  return messages;
}
