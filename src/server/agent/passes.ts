import type { Caller } from "../../backends/index.js";
import type { Episode, TalkMode, ToolReply } from "../../episode/index.js";

/** What an agent token opens: one episode, for as long as it runs. */
export interface AgentGrant {
  /** Absent in the preflight of a service, where no tools are listed. */
  readonly episode?: Episode;
  /** With `conversation` the agent talks to the user by another way, and is shown only the tools. Default: `tool`. */
  readonly manner?: TalkMode | undefined;
  /** Calls that arrive together must take turns. */
  call(name: string, args: unknown, caller?: Caller): Promise<ToolReply>;
}

/** Passes by their tokens. */
export type Passes = ReadonlyMap<string, AgentGrant>;

export const agentPath = (token: string): string => `/agent/${token}/mcp`;

export const isRunning = (episode: Episode): boolean => episode.status === "active";
