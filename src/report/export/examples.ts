import { CLOSING_LINES, DONE_MARK, TALKING_LINE, withoutDoneMark, withTalkTools } from "../../episode/index.js";
import type { Message } from "../../events/index.js";
import type { AgentPrompt, Trial } from "../../runs/index.js";

/** A trial as an example to learn from. Its transcript keeps the indexes of the trial's own. */
export interface Example {
  readonly briefing: AgentPrompt;
  readonly transcript: readonly Message[];
}

const isLastReply = ({ transcript, finish_reason }: Trial, index: number): boolean =>
  finish_reason === "done" && index === transcript.length - 1;

/** The episode opened with a greeting in the agent's name. */
export const greets = ({ transcript }: Trial): boolean => transcript[0]?.role === "assistant";

/** The entry is text that came with the calls after it. The user, who never saw it, gave no answer in between. */
export const isAside = ({ transcript }: Trial, index: number): boolean =>
  transcript[index]?.role === "assistant" && transcript[index + 1]?.role === "calls";

/** A script ends its episode directly. Its example must end as the instructions say, or it teaches not to. */
export function withDoneMark({ briefing, transcript }: Example, trial: Trial): Example {
  const asked = briefing.prompts.some((prompt) => prompt.endsWith(CLOSING_LINES.conversation));
  return {
    briefing,
    transcript: transcript.map((message, index) =>
      asked && message.role === "assistant" && isLastReply(trial, index)
        ? { ...message, text: `${withoutDoneMark(message.text)} ${DONE_MARK}` }
        : message,
    ),
  };
}

/** The example as an agent that can only call tools would have played it. */
export function inToolDialect({ briefing, transcript }: Example, trial: Trial, onlyUserEnds: boolean): Example {
  const prompts = briefing.prompts.map((prompt) => prompt.replace(CLOSING_LINES.conversation, CLOSING_LINES.tool));
  if (onlyUserEnds && !prompts.at(-1)?.endsWith(TALKING_LINE)) prompts.push(TALKING_LINE);
  return {
    briefing: { prompts, tools: withTalkTools(briefing.tools) },
    transcript: transcript.map((message, index): Message => {
      if (isAside(trial, index) || (index < 2 && greets(trial))) return message;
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
