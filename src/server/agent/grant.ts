import type { Caller } from "../../backends/index.js";
import { CONVERSATION_OVER_TEXT, type Episode, type TalkMode, type ToolReply } from "../../episode/index.js";

type BlindReply = Pick<ToolReply, "content" | "error">;

const OVER: BlindReply = { content: CONVERSATION_OVER_TEXT };
const TICK_MS = 20;

/**
 * A call whose reply says nothing of the verdict. A judge is asked only when the records are right, so its delay or
 * its failure would tell. Every ending therefore gets the same words, at a tick that doesn't wait for the grading.
 */
export function callHidingVerdict(pass: AgentGrant, name: string, args: unknown, caller?: Caller): Promise<BlindReply> {
  const { episode } = pass;
  if (!episode) return pass.call(name, args);
  let ticks: NodeJS.Timeout;
  return new Promise<BlindReply>((resolve, reject) => {
    ticks = setInterval(() => isRunning(episode) || resolve(OVER), TICK_MS);
    pass.call(name, args, caller).then(
      ({ content, error }) => isRunning(episode) && resolve({ content, error }),
      (error) => isRunning(episode) && reject(error),
    );
  }).finally(() => clearInterval(ticks));
}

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
