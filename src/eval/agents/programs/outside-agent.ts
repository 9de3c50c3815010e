// What programs and services have in common: they act through an agent URL, and each of their turns ends in a text.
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

/** Serves an episode to an MCP client at `url`, until `close`. `manner` says which instructions and tools it lists. */
export type OpenAgentUrl = (pass: {
  /** Without one it lists no tools. */
  readonly episode?: Episode;
  readonly manner: TalkMode;
  call(name: string, args: unknown, caller?: Caller): Promise<ToolReply>;
}) => Promise<{ readonly url: string; close(): void }>;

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

/** An empty reply says that the agent has nothing more to do. */
export type TurnEnd =
  | { readonly reply: string }
  | { readonly reason: "agent_crash" | "agent_timeout" | "agent_limit"; readonly problem: string };

/** One trial's way of reaching the agent. Whatever it throws is the infrastructure's failure. */
export interface Outsider {
  /** With `conversation` each reply goes to the user, who may answer. With `tool` the first is the last. */
  readonly manner: TalkMode;
  /** For all of its turns together. The time that the user takes between them is not counted. */
  readonly seconds: number;
  takeTurn(turn: Turn): Promise<TurnEnd>;
  /** Called before a message that came through a tool reaches the user. */
  beforeMessage?(): Promise<void>;
  /** Takes what the operator should hear of, as a phrase that follows the agent's name. */
  warn(problem: string): void;
}

/** How long an agent may take to wind up after its episode has ended. */
const GRACE_MS = 5000;

const MAX_WARNINGS = 3;

/** Passes on the first few, since a broken agent breaks in every trial. */
export function fewWarnings(warn: (message: string) => void): (message: string) => void {
  let count = 0;
  return (message) => {
    if (count++ < MAX_WARNINGS) warn(message);
  };
}

/** Plays the seat's episode with an agent that is outside this process. */
export async function playOutside(
  { local }: AgentHandle,
  log: AgentLog,
  signal: AbortSignal,
  outsider: Outsider,
  openDoor: OpenAgentUrl,
): Promise<void> {
  if (!local) throw new Error("An agent program or service needs its episode in this process.");
  const { episode } = local;
  episode.manner = outsider.manner;
  log.briefing = promptGivenToAgent(episode);
  const conversation = new Conversation(episode, log, signal, outsider);
  const door = await openDoor({ episode, manner: outsider.manner, call: conversation.call });
  try {
    await conversation.hold(door.url);
  } finally {
    door.close();
  }
}

class Conversation {
  private acted = false;
  /** The agent's calls, which take turns. */
  private calls: Promise<unknown> = Promise.resolve();
  /** Set while it is the agent's turn. */
  private turn: { readonly stop: AbortController; readonly timers: NodeJS.Timeout[] } | undefined;

  constructor(
    private readonly episode: Episode,
    private readonly log: AgentLog,
    private readonly signal: AbortSignal,
    private readonly outsider: Outsider,
  ) {}

  readonly call = async (name: string, args: unknown, caller?: Caller): Promise<ToolReply> => {
    const { turn } = this;
    // An agent that is being stopped can't finish its task after all.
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

  async hold(mcpUrl: string): Promise<void> {
    const { episode, log, outsider } = this;
    const final = outsider.manner === "tool";
    while (episode.status === "active") {
      const end = await this.takeTurn(mcpUrl);
      if (episode.status !== "active") return;
      if ("reason" in end) {
        log.refusal = `The agent ${end.problem}.`;
        outsider.warn(`${end.problem} in ${episode.taskUid}${this.acted ? "" : ", and called no tool"}.`);
        await episode.finish(end.reason);
        return;
      }
      if (!end.reply) {
        if (!this.acted) outsider.warn(`ended in ${episode.taskUid} with no reply, and called no tool.`);
        await episode.finish("agent_exit");
        return;
      }
      this.acted = true;
      const asks = episode.allowance?.hasUser && end.reply.endsWith("?");
      const { ending } = await episode.say(end.reply, { final });
      if (final && (!ending || asks)) {
        outsider.warn(`did not hear the user's answer in ${episode.taskUid}. For a conversation, give --agent-turns.`);
        await episode.finish("agent_exit");
      }
    }
  }

  private async act(name: string, args: unknown): Promise<ToolReply> {
    try {
      if (isTalkTool(this.episode, name)) await this.outsider.beforeMessage?.();
    } catch (error) {
      if (this.episode.status === "active") await this.episode.fail(asStageError("provider", error));
    }
    return callAnyTool(this.episode, name, args);
  }

  private async takeTurn(mcpUrl: string): Promise<TurnEnd> {
    const { episode, log, outsider } = this;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timers = [setTimeout(abort, Math.max(0, outsider.seconds * 1000 - log.agentMs))];
    this.turn = { stop, timers };
    this.signal.addEventListener("abort", abort);
    const started = performance.now();
    try {
      return await outsider.takeTurn({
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
