import type { ToolSpec } from "../backends/index.js";
import { argumentsToWrite, keepVerbatim, type Message, type ToolCall } from "../events/index.js";
import { markConstant } from "../world/index.js";
import type { WireMessage, WireTool } from "./replies.js";

export type WireMessageCall = Extract<WireMessage, { T: "ParallelToolCall" }>["tool_calls"][number];

/** A message of the conversation dialect, or a call outside a batch, which a task's history may hold. */
export type LooseWireMessage = WireMessage | WireMessageCall;

const NO_METADATA = {};

function wireCall(call: ToolCall) {
  const { name, id, parseError } = call;
  return {
    T: "ToolCall",
    name,
    arguments: argumentsToWrite(call),
    id,
    metadata: parseError === undefined ? NO_METADATA : { error: parseError },
  } as const;
}

/** The conversation as a model would be sent it: the instructions, then the transcript. */
export function wireMessages(
  instructions: readonly (string | undefined)[],
  transcript: readonly Message[],
): WireMessage[] {
  const messages: WireMessage[] = [];
  for (const content of instructions)
    if (content) messages.push({ T: "Text", role: "system", content, metadata: NO_METADATA });
  // Direct responses follow the last result of their batch.
  const direct: WireMessage[] = [];
  transcript.forEach((message, at) => {
    if (message.role === "calls") {
      messages.push({ T: "ParallelToolCall", tool_calls: message.calls.map(wireCall), metadata: NO_METADATA });
    } else if (message.role === "tool") {
      const { name, content, id, directResponse } = message;
      messages.push({ T: "ToolResponse", name, content, id, metadata: NO_METADATA });
      if (directResponse !== undefined)
        direct.push({ T: "Text", role: "assistant", content: directResponse, metadata: { tag: "direct" } });
      if (direct.length && transcript[at + 1]?.role !== "tool") messages.push(...direct.splice(0));
    } else messages.push({ T: "Text", role: message.role, content: message.text, metadata: NO_METADATA });
  });
  return messages;
}

function callOf({ id, name, arguments: args, metadata }: WireMessageCall): ToolCall {
  return { id, name, ...keepVerbatim(args), ...(metadata.error ? { parseError: String(metadata.error) } : {}) };
}

/** Converts wire messages to a transcript, which leaves out reasoning and system messages. */
export function transcriptOf(messages: readonly LooseWireMessage[]): Message[] {
  return messages.flatMap((message): Message[] => {
    if (message.T === "ToolResponse")
      return [{ role: "tool", id: message.id, name: message.name, content: message.content }];
    if (message.T === "ToolCall") return [{ role: "calls", calls: [callOf(message)] }];
    if (message.T === "ParallelToolCall") return [{ role: "calls", calls: message.tool_calls.map(callOf) }];
    return message.role === "system" || message.metadata.tag === "think"
      ? []
      : [{ role: message.role, text: message.content }];
  });
}

const wireToolsCache = new WeakMap<readonly ToolSpec[], readonly WireTool[]>();

/** Tools in their wire form. The result is cached for each list of tools. */
export function wireTools(tools: readonly ToolSpec[]): readonly WireTool[] {
  let wire = wireToolsCache.get(tools);
  wire ??= markConstant(
    tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
  );
  wireToolsCache.set(tools, wire);
  return wire;
}
