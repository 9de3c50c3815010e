import type { ToolResult } from "../events/index.js";
import type { CallRequest } from "./episode-state.js";
import type { Ending } from "./record.js";

/** What an action led to. Public. `ending` is set when the episode is over. */
export interface Step {
  readonly results?: readonly ToolResult[] | undefined;
  readonly userMessage?: string | undefined;
  readonly ending?: Ending | undefined;
}

export interface SayOptions {
  /** The agent means this as its last reply, whatever the text says. */
  readonly final?: boolean;
  /** Calls that came with a last message. They are recorded, never run. */
  readonly terminalCalls?: readonly CallRequest[];
  readonly callsFirst?: boolean;
}
