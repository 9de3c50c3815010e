import type { EpisodeRules, EpisodeSetup } from "../scenario/index.js";

export const DONE_MARK = "<DONE>";

/** The mark as models close with it: also in bold, in code, or before a full stop. */
const CLOSING_MARK = new RegExp(`[*_\`]{0,3}${DONE_MARK}[*_\`.!。 ]{0,8}$`);
const MAX_MARK_LENGTH = 32;

/** The text without the mark that closes it, and without space at its end. */
export function withoutDoneMark(text: string): string {
  const trimmed = text.trimEnd();
  const mark = CLOSING_MARK.exec(trimmed.slice(-MAX_MARK_LENGTH));
  return mark ? trimmed.slice(0, -mark[0].length).trimEnd() : trimmed;
}

/** `verbatim` takes only the bare mark. */
export function endsWithDoneMark(text: string, verbatim = false): boolean {
  const end = text.trimEnd().slice(-MAX_MARK_LENGTH);
  return verbatim ? end.endsWith(DONE_MARK) : CLOSING_MARK.test(end);
}

export const CLOSING_LINES = {
  conversation: `When the request is settled, or can't be carried out, tell the user and end that message with ${DONE_MARK}.`,
  tool: "Use send_message to talk to the user. When the request is settled, or can't be carried out, call finish_task with your last reply.",
};

/** Where only the user ends the conversation, an agent that can only call tools must still learn how to talk. */
export const TALKING_LINE = "Use send_message to talk to the user, until the user ends the conversation.";

/** How an agent talks and stops: in text, or with two tools. */
export type TalkMode = keyof typeof CLOSING_LINES;

/** The system messages that an agent is given, in order. Only the first may be empty. */
export type AgentPrompt = readonly [system: string] | readonly [system: string, bot: string];

/** An agent that can only call tools gets one text. A setup is missing after a failed start. */
export function agentPrompt(
  { closingLine, turns }: EpisodeRules,
  setup: Pick<EpisodeSetup, "systemInstructions" | "botInstructions"> | undefined,
  manner: TalkMode,
): AgentPrompt {
  const { systemInstructions: system = "", botInstructions: bot } = setup ?? {};
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");
  const closing = closingLine ? CLOSING_LINES[manner] : undefined;
  if (manner === "tool") return [joined(system, bot, turns.agentEnds === "never" ? TALKING_LINE : closing)];
  return bot ? [joined(system, closing), bot] : [joined(system, closing)];
}

/** With the agent's own instructions in front. They join the first message, since many chat templates take only one. */
export function withOwnInstructions(prompts: readonly string[], own: string | undefined): readonly string[] {
  const [first, ...rest] = prompts;
  return own ? [first ? `${own}\n\n${first}` : own, ...rest] : prompts;
}
