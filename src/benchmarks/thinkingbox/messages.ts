import { DONE_MARK } from "../../episode/index.js";
import { argumentsToWrite, type Message } from "../../events/index.js";
import type { LooseWireMessage, WireMessage, WireMessageCall } from "../../protocol/index.js";
import type { JsonObject } from "../../world/index.js";

type NativeText = Extract<WireMessage, { T: "Text" }>;
type NativeResponse = Extract<WireMessage, { T: "ToolResponse" }>;

export interface NativeConversation {
  readonly messages: readonly LooseWireMessage[];
  readonly tool_calls: readonly { readonly tool_call: WireMessageCall; readonly tool_response: NativeResponse }[];
  readonly tool_direct_responses: readonly string[];
}

export function nativeText(role: NativeText["role"], content: string, metadata: JsonObject = {}): NativeText {
  return { T: "Text", role, content, metadata };
}

/** Converts a transcript to the messages that the framework would have recorded. It must start with the request. */
export function toNative(transcript: readonly Message[], endTurnTools: readonly string[] = []): NativeConversation {
  const messages: LooseWireMessage[] = [];
  const exchanges: NativeConversation["tool_calls"][number][] = [];
  const directResponses: string[] = [];
  let unanswered: WireMessageCall[] = [];
  let pendingDirect: string[] = [];
  const respond = (call: WireMessageCall, content: string): NativeResponse => {
    const response = { T: "ToolResponse", name: call.name, content, id: call.id, metadata: {} } as const;
    exchanges.push({ tool_call: call, tool_response: response });
    return response;
  };

  for (const [index, message] of transcript.entries()) {
    if (message.role === "calls") {
      unanswered = message.calls.map((call) => {
        const { id, name, parseError } = call;
        const metadata = { error: parseError ?? null, ...(endTurnTools.includes(name) && { is_end_turn_tool: true }) };
        return { T: "ToolCall", name, arguments: argumentsToWrite(call), id, metadata };
      });
      const endTurnCalls = unanswered.filter((call) => call.metadata.is_end_turn_tool);
      for (const call of endTurnCalls) respond(call, "");
      const metadata = endTurnCalls.length > 0 ? { is_end_turn_tool: true } : {};
      messages.push({ T: "ParallelToolCall", tool_calls: [...unanswered], metadata });
    } else if (message.role === "tool") {
      const call = unanswered.shift();
      if (call) messages.push(respond(call, message.content));
      if (message.directResponse !== undefined) pendingDirect.push(message.directResponse);
      if (transcript[index + 1]?.role === "tool") continue;
      messages.push(...pendingDirect.map((text) => nativeText("assistant", text, { tag: "direct" })));
      directResponses.push(...pendingDirect);
      pendingDirect = [];
    } else {
      const done = message.text.trim().endsWith(DONE_MARK) && { is_done: true };
      const simulated = message.role === "user" && index > 0 && { is_user_llm: true };
      messages.push(nativeText(message.role, message.text, { ...done, ...simulated }));
    }
  }
  return { messages, tool_calls: exchanges, tool_direct_responses: directResponses };
}
