import type { Scenario } from "../scenario/scenario.js";

export const DONE_MARK = "<DONE>";

export const CLOSING_LINES = {
  conversation: `When the request is settled, or can't be carried out, tell the user and end that message with ${DONE_MARK}.`,
  tool: "Use send_message to talk to the user. When the request is settled, or can't be carried out, call finish_task with your last reply.",
};

/** How an agent talks and stops: in text, or with two tools. */
export type Manner = keyof typeof CLOSING_LINES;

/** The instructions as an agent reads them. */
export function withClosingLine(scenario: Scenario, instructions: string, manner: Manner): string {
  if (!scenario.rules.closingLine) return instructions;
  return instructions ? `${instructions}\n\n${CLOSING_LINES[manner]}` : CLOSING_LINES[manner];
}
