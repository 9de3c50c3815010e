import type { Scenario } from "../scenario/scenario.js";

export const DONE_MARK = "<DONE>";

const LINES = {
  conversation: `When the request is settled, or can't be carried out, tell the user and end that message with ${DONE_MARK}.`,
  tool: "Use send_message to talk to the user. When the request is settled, or can't be carried out, call finish_task with your last reply.",
};

/** How an agent talks and stops: in text, or with two tools. */
export type Manner = keyof typeof LINES;

/** The instructions as an agent reads them. */
export function withClosingLine(scenario: Scenario, instructions: string, manner: Manner): string {
  if (!scenario.rules.closingLine) return instructions;
  return instructions ? `${instructions}\n\n${LINES[manner]}` : LINES[manner];
}
