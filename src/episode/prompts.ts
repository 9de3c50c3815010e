import type { Rules, Setting } from "../scenario/scenario.js";

export const DONE_MARK = "<DONE>";

export const CLOSING_LINES = {
  conversation: `When the request is settled, or can't be carried out, tell the user and end that message with ${DONE_MARK}.`,
  tool: "Use send_message to talk to the user. When the request is settled, or can't be carried out, call finish_task with your last reply.",
};

/** How an agent talks and stops: in text, or with two tools. */
export type Manner = keyof typeof CLOSING_LINES;

/** The system messages that an agent is given, in order. Only the first may be empty. */
export type AgentPrompt = readonly [system: string] | readonly [system: string, bot: string];

/** An agent that can only call tools gets one text. A setting is missing after a failed start. */
export function agentPrompt(
  { closingLine }: Rules,
  setting: Pick<Setting, "systemInstructions" | "botInstructions"> | undefined,
  manner: Manner,
): AgentPrompt {
  const { systemInstructions: system = "", botInstructions: bot } = setting ?? {};
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");
  const closing = closingLine ? CLOSING_LINES[manner] : undefined;
  if (manner === "tool") return [joined(system, bot, closing)];
  return bot ? [joined(system, closing), bot] : [joined(system, closing)];
}
