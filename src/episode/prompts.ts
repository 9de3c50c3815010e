// The system prompts that an agent is given, and the `<DONE>` mark with which it ends a conversation.
import type { EpisodeRules, EpisodeSetup } from "../scenario/index.js";

export const DONE_MARK = "<DONE>";

/** Matches the mark at the end of a text, as models write it: bare, in bold, in code, or before a full stop. */
const CLOSING_MARK = new RegExp(`[*_\`]{0,3}${DONE_MARK}[*_\`.!。 ]{0,8}$`);
const MAX_MARK_LENGTH = 32;

/** Removes the closing mark and any white space from the end of the text. */
export function withoutDoneMark(text: string): string {
  const trimmed = text.trimEnd();
  const mark = CLOSING_MARK.exec(trimmed.slice(-MAX_MARK_LENGTH));
  return mark ? trimmed.slice(0, -mark[0].length).trimEnd() : trimmed;
}

/** Whether the text ends with the mark. With `verbatim`, only the bare mark counts. */
export function endsWithDoneMark(text: string, verbatim = false): boolean {
  const end = text.trimEnd().slice(-MAX_MARK_LENGTH);
  return verbatim ? end.endsWith(DONE_MARK) : CLOSING_MARK.test(end);
}

export const CLOSING_LINES = {
  conversation: `When the request is settled, or can't be carried out, tell the user and end that message with ${DONE_MARK}.`,
  tool: "Use send_message to talk to the user. When the request is settled, or can't be carried out, call finish_task with your last reply.",
};

/**
 * Replaces the closing line where only the user can end the conversation. An agent that can only call tools still has
 * to be told how to talk.
 */
export const TALKING_LINE = "Use send_message to talk to the user, until the user ends the conversation.";

/** How an agent talks and stops: in text, or with two tools. */
export type TalkMode = keyof typeof CLOSING_LINES;

/** The system messages that an agent is given, in order. Only the first may be empty. */
export type AgentPrompt = readonly [system: string] | readonly [system: string, bot: string];

/**
 * Builds the system messages. An agent that can only call tools gets a single one. `setup` is undefined after a failed
 * start.
 */
export function agentPrompt(
  { closingLine, turns }: EpisodeRules,
  setup: Pick<EpisodeSetup, "systemInstructions" | "botInstructions"> | undefined,
  talkMode: TalkMode,
): AgentPrompt {
  const { systemInstructions: system = "", botInstructions: bot } = setup ?? {};
  const joinParagraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n\n");
  const closing = closingLine ? CLOSING_LINES[talkMode] : undefined;
  if (talkMode === "tool") return [joinParagraphs(system, bot, turns.agentEnds === "never" ? TALKING_LINE : closing)];
  return bot ? [joinParagraphs(system, closing), bot] : [joinParagraphs(system, closing)];
}

/**
 * Puts the agent's own instructions first. They join the first system message, since many chat templates allow only
 * one.
 */
export function withOwnInstructions(prompts: readonly string[], own: string | undefined): readonly string[] {
  const [first, ...rest] = prompts;
  return own ? [first ? `${own}\n\n${first}` : own, ...rest] : prompts;
}
