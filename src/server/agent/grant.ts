import type { Caller } from "../../backends/index.js";
import { CONVERSATION_OVER_TEXT, type Episode, type TalkMode, type ToolReply } from "../../episode/index.js";

/** What an agent token gives access to: one episode, for as long as it runs. */
export interface AgentGrant {
  /** Absent during the preflight check of an agent service, when no tools are listed. */
  readonly episode?: Episode;
  /**
   * With `conversation` the agent talks to the user some other way, and sees only the scenario's tools. Default:
   * `tool`.
   */
  readonly talkMode?: TalkMode | undefined;
  /** Calls a tool. The implementation must run concurrent calls one after another. */
  call(name: string, args: unknown, caller?: Caller): Promise<ToolReply>;
}

/** The grants that are in force, by their tokens. */
export type AgentGrants = ReadonlyMap<string, AgentGrant>;

export const agentPath = (token: string): string => `/agent/${token}/mcp`;

export const isRunning = (episode: Episode): boolean => episode.status === "active";

type AgentReply = Pick<ToolReply, "content" | "error">;

const EPISODE_OVER: AgentReply = { content: CONVERSATION_OVER_TEXT };
const TICK_MS = 20;

/**
 * Calls a tool without revealing the verdict. A judge is asked only when the records are right, so its delay or its
 * failure would give the verdict away. Every ending therefore gets the same reply, on a timer that doesn't wait for the
 * grading.
 */
export function callHidingVerdict(
  grant: AgentGrant,
  name: string,
  args: unknown,
  caller?: Caller,
): Promise<AgentReply> {
  const { episode } = grant;
  if (!episode) return grant.call(name, args);
  let ticks: NodeJS.Timeout;
  return new Promise<AgentReply>((resolve, reject) => {
    ticks = setInterval(() => isRunning(episode) || resolve(EPISODE_OVER), TICK_MS);
    grant.call(name, args, caller).then(
      ({ content, error }) => isRunning(episode) && resolve({ content, error }),
      (error) => isRunning(episode) && reject(error),
    );
  }).finally(() => clearInterval(ticks));
}
