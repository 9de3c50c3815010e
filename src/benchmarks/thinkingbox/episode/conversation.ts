import type { Message } from "../../../events/index.js";
import { transcriptOf } from "../../../protocol/index.js";
import { type JsonObject, withNumberTypes } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import type { TaskDetails } from "../data/tasks.js";
import { type NativeConversation, nativeText, toNative } from "../messages.js";

/** Fills the task's texts from the servers' init results, if the task marks them as templates. */
export async function fillTemplates(
  details: TaskDetails,
  initResult: JsonObject,
  framework: Framework,
): Promise<TaskDetails> {
  const { query, userContext: context, unformatted: instructions } = details;
  if (!instructions) return details;
  const params = { query, context, instructions, init_result: initResult };
  return { ...details, ...(await framework.call<Partial<TaskDetails>>("format_texts", params)) };
}

/** The whole conversation as the framework's user and tests expect it: instructions, history, then the episode. */
export function conversationOf(
  { systemInstructions, botInstructions, history }: TaskDetails,
  transcript: readonly Message[],
  endTurnTools: readonly string[],
): NativeConversation {
  const episode = toNative(transcript.slice(transcriptOf(history).length), endTurnTools);
  const instructions = botInstructions ? [systemInstructions, botInstructions] : [systemInstructions];
  return {
    ...episode,
    messages: [
      ...instructions.map((text) => nativeText("system", text)),
      ...withNumberTypes(history),
      ...episode.messages,
    ],
  };
}
