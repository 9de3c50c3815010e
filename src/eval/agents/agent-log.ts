import type { Message } from "../../events/index.js";
import { type AssistantMessage, addUsage, NO_USAGE, type Usage, type WireReply } from "../../models/index.js";
import { type AgentPrompt, type Attempt, type ModelReply, type Note, recordedUsage } from "../../runs/index.js";
import { stringifyJson } from "../../world/index.js";

type AgentNotes = Pick<Attempt, "reasoning" | "asides" | "modelReplies" | "agentOutput">;

/** Signs of trouble on the agent's side, which reports count beside the grader's own flags. */
export const AGENT_FLAGS = [
  "truncated",
  "empty_reply",
  "unreadable_call",
  "unparsed_tool_call",
  "switched_api",
  "output_cut",
] as const;

/** How much of the end of an agent's output a trial keeps, in characters. */
const OUTPUT_LENGTH = 8192;
/** How much a trial keeps of what an agent's own model wrote. Past it, only each reply's usage is kept. */
const MODEL_TEXT_LENGTH = 2 ** 20;
/** Past this many, replies only add to the trial's usage. */
const MAX_MODEL_REPLIES = 1000;

/** A reply that an agent program got from its model, when the transcript had `index` entries. */
export interface SeenReply {
  readonly index: number;
  readonly model: string;
  readonly usage: Usage;
  readonly reply: WireReply;
}

/** What only the agent's side knows of an attempt. */
export class AgentLog {
  usage: Usage = NO_USAGE;
  /** Time spent waiting for the agent. */
  agentMs = 0;
  /** What the agent was given, where that is not the seat's opening. */
  briefing: AgentPrompt | undefined;
  /** What ended an episode that was then graded: the provider's refusal, or how the agent broke down. */
  refusal: string | undefined;
  /** Set when the agent broke down, also after its episode had ended. It replaces the finish reason. */
  breakdown: "agent_crash" | "agent_timeout" | undefined;
  readonly flags = new Set<(typeof AGENT_FLAGS)[number]>();
  /** One for each turn that the agent took, where it keeps them. */
  readonly turns: Pick<AssistantMessage, "text" | "reasoning">[] = [];
  /** The end of what the agent printed. */
  output = "";
  private readonly replies: ModelReply[] = [];
  private room = MODEL_TEXT_LENGTH;

  /** `checkpoint` is for the agent to call before it spends more. That may abort its signal. */
  constructor(readonly checkpoint: () => void = () => {}) {}

  spend(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
  }

  printed(text: string): void {
    const separator = this.output && text && !this.output.endsWith("\n") ? "\n" : "";
    this.output = (this.output + separator + text).slice(-OUTPUT_LENGTH);
  }

  /** `hide` takes secrets out of a text. */
  modelWrote({ index, model, usage, reply }: SeenReply, hide: (text: string) => string): void {
    if (this.replies.length >= MAX_MODEL_REPLIES) return;
    const kept = (written: unknown): string => {
      const text = hide(typeof written === "string" ? written : stringifyJson(written ?? null)).slice(0, this.room);
      this.room -= text.length;
      return text;
    };
    const calls = reply.calls.flatMap((call) =>
      this.room > 0 ? [{ name: kept(call.name), arguments: kept(call.arguments) }] : [],
    );
    const [text, reasoning] = [kept(reply.text), kept(reply.reasoning)];
    this.replies.push({ index, model: model.slice(0, 200), text, reasoning, calls, usage: recordedUsage(usage) });
    if (reply.truncated) this.flags.add("truncated");
  }

  /** Ties each turn's reasoning and aside to its entry in the transcript, whose first `given` entries were given. */
  notes(transcript: readonly Message[], given: number): AgentNotes {
    const reasoning: Note[] = [];
    const asides: Note[] = [];
    let taken = 0;
    for (let index = given; index < transcript.length; index++) {
      const role = transcript[index]?.role;
      const isReply = role === "assistant" && transcript[index + 1]?.role !== "calls";
      if (role !== "calls" && !isReply) continue;
      const turn = this.turns[taken++];
      if (turn?.reasoning) reasoning.push({ index, text: turn.reasoning });
      // Some scenarios put the text beside calls into the transcript themselves.
      const unheard = role === "calls" && transcript[index - 1]?.role !== "assistant";
      if (unheard && turn?.text.trim()) asides.push({ index, text: turn.text });
    }
    for (const { index, text, reasoning: thought, calls } of this.replies) {
      const role = transcript[index]?.role;
      if (thought && role) reasoning.push({ index, text: thought });
      if (text.trim() && calls.length > 0 && role === "calls") asides.push({ index, text });
    }
    const modelReplies = this.replies.length > 0 ? this.replies : undefined;
    return { reasoning, asides, modelReplies, agentOutput: this.output || undefined };
  }
}
