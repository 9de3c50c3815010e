import type { Message } from "../../../events/index.js";
import { transcriptOf } from "../../../protocol/index.js";
import { type JsonObject, withNumberTypes } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import type { Details } from "../data/tasks.js";
import { type NativeConversation, nativeText, toNative } from "../messages.js";

/** The task with its texts filled from what the servers answered at the start, where it asks for that. */
export async function formatted(details: Details, initResult: JsonObject, framework: Framework): Promise<Details> {
  const { query, userContext: context, unformatted: instructions } = details;
  if (!instructions) return details;
  const params = { query, context, instructions, init_result: initResult };
  return { ...details, ...(await framework.call<Partial<Details>>("format_texts", params)) };
}

/** The whole conversation as the framework's user and tests expect it: instructions, history, then the episode. */
export function conversationOf(
  { systemInstructions, botInstructions, history }: Details,
  transcript: readonly Message[],
  endTurnTools: readonly string[],
): NativeConversation {
  const played = toNative(transcript.slice(transcriptOf(history).length), endTurnTools);
  const instructions = botInstructions ? [systemInstructions, botInstructions] : [systemInstructions];
  return {
    ...played,
    messages: [
      ...instructions.map((text) => nativeText("system", text)),
      ...withNumberTypes(history),
      ...played.messages,
    ],
  };
}
