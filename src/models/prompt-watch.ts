import type { AssistantMessage, Completion, ModelRequest } from "./model.js";

/**
 * Notices a server that drops the start of a long prompt in silence, as Ollama does: the conversation grew, and its
 * token count didn't. Calls `onCut` with that count, once.
 */
export function watchPrompts(onCut: (tokens: number) => void): (request: ModelRequest, completion: Completion) => void {
  const promptBefore = new WeakMap<AssistantMessage, number>();
  let told = false;
  return ({ messages }, { message, usage: { input } }) => {
    if (told || input === null) return;
    promptBefore.set(message, input);
    const replies = messages.filter((earlier) => earlier.role === "assistant");
    const last = replies.at(-1);
    // Chat templates drop old reasoning when the user speaks, so a prompt may then shrink with nothing lost.
    const mayShrink = messages.at(-1)?.role === "user" && replies.some((reply) => reply.reasoning);
    if (!last || mayShrink || input > (promptBefore.get(last) ?? 0)) return;
    told = true;
    onCut(input);
  };
}
