// The conversation loop that programs and services share. They act through an agent URL, and each of their turns ends
// with a text reply.
import type { Caller } from "../../../backends/index.js";
import {
  CONVERSATION_OVER_TEXT,
  callAnyTool,
  type Episode,
  isTalkTool,
  promptGivenToAgent,
  type TalkMode,
  type ToolReply,
} from "../../../episode/index.js";
import { asStageError } from "../../../errors/index.js";
import type { AgentHandle } from "../agent.js";
import type { AgentLog } from "../agent-log.js";

/** What an agent URL is to serve. The server reads it as its `AgentGrant`, so the members' names must match. */
interface AgentUrlGrant {
  /** Without an episode, the URL lists no tools. */
  readonly episode?: Episode;
  readonly talkMode: TalkMode;
  call(name: string, args: unknown, caller?: Caller): Promise<ToolReply>;
}

/**
 * Serves an episode to an MCP client at `url` until `close` is called. The talk mode decides which instructions and
 * tools it lists.
 */
export type OpenAgentUrl = (grant: AgentUrlGrant) => Promise<{ readonly url: string; close(): void }>;

export interface ChatMessage {
  readonly role: "user" | "assistant";
  readonly content: string;
}

/** What an agent is given for one turn. */
export interface Turn {
  readonly mcpUrl: string;
  readonly instructions: string;
  readonly request: string;
  /** All that the user and the agent have said, ending with the user. */
  readonly messages: readonly ChatMessage[];
  /** Aborts when the time is up, when the run is stopped, and soon after a call has ended the episode. */
  readonly signal: AbortSignal;
  /** Whether the agent has called a tool or replied in this episode. */
  hasActed(): boolean;
}

/** How a turn ended. An empty reply means that the agent has nothing more to do. */
export type TurnEnd =
  | { readonly reply: string }
  | { readonly reason: "agent_crash" | "agent_timeout" | "agent_limit"; readonly problem: string };

/** Runs a program's or a service's turns in one trial. Whatever it throws is an infrastructure failure. */
export interface OutsideAgentDriver {
  /** With `conversation`, each reply goes to the user, who may answer. With `tool`, the first reply ends the trial. */
  readonly talkMode: TalkMode;
  /** The time limit for all of its turns together. The time that the user takes between them is not counted. */
  readonly seconds: number;
  takeTurn(turn: Turn): Promise<TurnEnd>;
  /** Called before a message that came through a tool reaches the user. */
  beforeMessage?(): Promise<void>;
  /** Warns the operator. `problem` is a phrase to follow the agent's name. */
  warn(problem: string): void;
}

/** How long an agent may keep running after its episode has ended. */
const GRACE_MS = 5000;

/** Plays an episode with an agent that runs outside this process. */
export async function playOutside(
  { local }: AgentHandle,
  log: AgentLog,
  signal: AbortSignal,
  driver: OutsideAgentDriver,
  openAgentUrl: OpenAgentUrl,
): Promise<void> {
  if (!local) throw new Error("An agent program or service needs its episode in this process.");
  const { episode } = local;
  episode.talkMode = driver.talkMode;
  log.agentPrompt = promptGivenToAgent(episode);
  const conversation = new OutsideConversation(episode, log, signal, driver);
  const agentUrl = await openAgentUrl({ episode, talkMode: driver.talkMode, call: conversation.call });
  try {
    await conversation.run(agentUrl.url);
  } finally {
    agentUrl.close();
  }
}

class OutsideConversation {
  private acted = false;
  /** Settles when the agent's last call has. Each call waits for the one before it. */
  private calls: Promise<unknown> = Promise.resolve();
  /** Set while it is the agent's turn. */
  private turn: { readonly stop: AbortController; readonly timers: NodeJS.Timeout[] } | undefined;

  constructor(
    private readonly episode: Episode,
    private readonly log: AgentLog,
    private readonly signal: AbortSignal,
    private readonly driver: OutsideAgentDriver,
  ) {}

  readonly call = async (name: string, args: unknown, caller?: Caller): Promise<ToolReply> => {
    const { turn } = this;
    // Once the agent is being stopped, a late call must not complete its task.
    if (turn?.stop.signal.aborted) return { content: CONVERSATION_OVER_TEXT };
    if (!turn) return { content: "Not run: the agent's turn is over.", error: "execution_error" };
    this.acted = true;
    const reply = this.calls.then(async () => {
      this.episode.relayTo?.(caller);
      const result = await this.act(name, args).finally(() => this.episode.relayTo?.(undefined));
      if (result.ending) turn.timers.push(setTimeout(() => turn.stop.abort(), GRACE_MS));
      return result;
    });
    this.calls = reply.catch(() => {});
    return reply;
  };

  async run(mcpUrl: string): Promise<void> {
    const { episode, log, driver } = this;
    const final = driver.talkMode === "tool";
    while (episode.status === "active") {
      const end = await this.takeTurn(mcpUrl);
      if (episode.status !== "active") return;
      if ("reason" in end) {
        log.errorMessage = `The agent ${end.problem}.`;
        driver.warn(`${end.problem} in ${episode.taskUid}${this.acted ? "" : ", and called no tool"}.`);
        await episode.finish(end.reason);
        return;
      }
      if (!end.reply) {
        if (!this.acted) driver.warn(`ended in ${episode.taskUid} with no reply, and called no tool.`);
        await episode.finish("agent_exit");
        return;
      }
      this.acted = true;
      const isQuestion = episode.allowance?.hasUser && end.reply.endsWith("?");
      const { ending } = await episode.say(end.reply, { final });
      if (final && (!ending || isQuestion)) {
        driver.warn(`did not hear the user's answer in ${episode.taskUid}. For a conversation, give --agent-turns.`);
        await episode.finish("agent_exit");
      }
    }
  }

  private async act(name: string, args: unknown): Promise<ToolReply> {
    try {
      if (isTalkTool(this.episode, name)) await this.driver.beforeMessage?.();
    } catch (error) {
      if (this.episode.status === "active") await this.episode.fail(asStageError("provider", error));
    }
    return callAnyTool(this.episode, name, args);
  }

  private async takeTurn(mcpUrl: string): Promise<TurnEnd> {
    const { episode, log, driver } = this;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timers = [setTimeout(abort, Math.max(0, driver.seconds * 1000 - log.agentMs))];
    this.turn = { stop, timers };
    this.signal.addEventListener("abort", abort);
    const started = performance.now();
    try {
      return await driver.takeTurn({
        mcpUrl,
        instructions: episode.prompt().filter(Boolean).join("\n\n"),
        request: episode.opening?.request ?? "",
        messages: episode.transcript.flatMap((entry): ChatMessage[] => {
          if (entry.role === "calls") return [];
          if (entry.role !== "tool") return [{ role: entry.role, content: entry.text }];
          return entry.directResponse === undefined ? [] : [{ role: "assistant", content: entry.directResponse }];
        }),
        signal: stop.signal,
        hasActed: () => this.acted,
      });
    } finally {
      this.turn = undefined;
      log.agentMs += performance.now() - started;
      // Its last call may still be running, or being graded.
      await this.calls;
      for (const timer of timers) clearTimeout(timer);
      this.signal.removeEventListener("abort", abort);
    }
  }
}
