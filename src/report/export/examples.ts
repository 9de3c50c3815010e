// Rewrites a trial's transcript as a training example, so that it talks and ends the way its instructions ask.
import { CLOSING_LINES, DONE_MARK, TALKING_LINE, withoutDoneMark, withTalkTools } from "../../episode/index.js";
import type { Message } from "../../events/index.js";
import type { AgentPrompt, Trial } from "../../runs/index.js";

/** A trial as a training example. Entries of its transcript have the same indexes as in the trial's. */
export interface Example {
  readonly agentPrompt: AgentPrompt;
  readonly transcript: readonly Message[];
}

const isLastReply = ({ transcript, finish_reason }: Trial, index: number): boolean =>
  finish_reason === "done" && index === transcript.length - 1;

/** Whether the episode opened with a greeting in the agent's name. */
export const opensWithGreeting = ({ transcript }: Trial): boolean => transcript[0]?.role === "assistant";

/**
 * Whether the entry is text that the agent sent along with the calls after it. The user never saw it, and so gave no
 * answer.
 */
export const isTextBeforeCalls = ({ transcript }: Trial, index: number): boolean =>
  transcript[index]?.role === "assistant" && transcript[index + 1]?.role === "calls";

/**
 * Adds `<DONE>` to the last reply if the instructions ask for it. A scripted agent ends its episode without the mark,
 * and its example would teach a model to leave it out.
 */
export function withDoneMark({ agentPrompt, transcript }: Example, trial: Trial): Example {
  const asksForDoneMark = agentPrompt.prompts.some((prompt) => prompt.endsWith(CLOSING_LINES.conversation));
  return {
    agentPrompt,
    transcript: transcript.map((message, index) =>
      asksForDoneMark && message.role === "assistant" && isLastReply(trial, index)
        ? { ...message, text: `${withoutDoneMark(message.text)} ${DONE_MARK}` }
        : message,
    ),
  };
}

/**
 * Rewrites the example for an agent that can only call tools: its messages become `send_message` and `finish_task`
 * calls.
 */
export function inToolDialect({ agentPrompt, transcript }: Example, trial: Trial, onlyUserEnds: boolean): Example {
  const prompts = agentPrompt.prompts.map((prompt) => prompt.replace(CLOSING_LINES.conversation, CLOSING_LINES.tool));
  if (onlyUserEnds && !prompts.at(-1)?.endsWith(TALKING_LINE)) prompts.push(TALKING_LINE);
  return {
    agentPrompt: { prompts, tools: withTalkTools(agentPrompt.tools) },
    transcript: transcript.map((message, index): Message => {
      if (isTextBeforeCalls(trial, index) || (index < 2 && opensWithGreeting(trial))) return message;
      if (message.role === "user" && transcript[index - 1]?.role === "assistant")
        return { role: "tool", id: `talk_${index - 1}`, name: "send_message", content: message.text };
      if (message.role !== "assistant") return message;
      const last = isLastReply(trial, index);
      const call = { id: `talk_${index}`, name: last ? "finish_task" : "send_message" };
      return {
        role: "calls",
        calls: [{ ...call, arguments: { text: last ? withoutDoneMark(message.text) : message.text } }],
      };
    }),
  };
}
