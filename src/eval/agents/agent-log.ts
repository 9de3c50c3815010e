import type { Message } from "../../events/index.js";
import { type AssistantMessage, addUsage, NO_USAGE, type Usage, type WireReply } from "../../models/index.js";
import {
  type AgentPrompt,
  type Attempt,
  type ModelReply,
  type TranscriptNote,
  toRecordedUsage,
} from "../../runs/index.js";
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

/** A trial keeps this many characters from the end of an agent's output. */
const MAX_OUTPUT_CHARS = 8192;
/** A trial keeps this many characters of what a program's model wrote. After that, it keeps only each reply's usage. */
const MAX_MODEL_TEXT_CHARS = 2 ** 20;
/** Replies beyond this number are not stored, but still add to the trial's usage. */
const MAX_MODEL_REPLIES = 1000;

/** A reply that an agent program got from its model, when the transcript had `index` entries. */
export interface RelayedReply {
  readonly index: number;
  readonly model: string;
  readonly usage: Usage;
  readonly reply: WireReply;
}

/** Collects what only the agent's side knows about an attempt: its usage, timing, reasoning and output. */
export class AgentLog {
  usage: Usage = NO_USAGE;
  /** Time spent waiting for the agent. */
  agentMs = 0;
  /** The prompts and tools that the agent was given, if they differ from the episode's `Opening`. */
  agentPrompt: AgentPrompt | undefined;
  /** Why an episode that is still graded ended early: the provider's refusal, or the agent's crash or timeout. */
  errorMessage: string | undefined;
  /** Set when the agent crashed or timed out, even after its episode had ended. It replaces the finish reason. */
  failureReason: "agent_crash" | "agent_timeout" | undefined;
  readonly flags = new Set<(typeof AGENT_FLAGS)[number]>();
  /** The text and reasoning of each turn. Only the built-in model loop fills this. */
  readonly turns: Pick<AssistantMessage, "text" | "reasoning">[] = [];
  /** The end of what the agent printed. */
  output = "";
  private readonly replies: ModelReply[] = [];
  private charsLeft = MAX_MODEL_TEXT_CHARS;

  /**
   * An agent calls `checkpoint` before each paid request. It reports the cost so far, which may abort the agent's
   * signal.
   */
  constructor(readonly checkpoint: () => void = () => {}) {}

  addUsage(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
  }

  addOutput(text: string): void {
    const separator = this.output && text && !this.output.endsWith("\n") ? "\n" : "";
    this.output = (this.output + separator + text).slice(-MAX_OUTPUT_CHARS);
  }

  /** Stores a reply that a program got from its model. `hide` removes secrets from a text. */
  addModelReply({ index, model, usage, reply }: RelayedReply, hide: (text: string) => string): void {
    if (this.replies.length >= MAX_MODEL_REPLIES) return;
    const clip = (written: unknown): string => {
      const text = hide(typeof written === "string" ? written : stringifyJson(written ?? null)).slice(
        0,
        this.charsLeft,
      );
      this.charsLeft -= text.length;
      return text;
    };
    const calls = reply.calls.flatMap((call) =>
      this.charsLeft > 0 ? [{ name: clip(call.name), arguments: clip(call.arguments) }] : [],
    );
    const [text, reasoning] = [clip(reply.text), clip(reply.reasoning)];
    this.replies.push({ index, model: model.slice(0, 200), text, reasoning, calls, usage: toRecordedUsage(usage) });
    if (reply.truncated) this.flags.add("truncated");
  }

  /**
   * Links each turn's reasoning, and the text beside its calls, to that turn's entry in the transcript. The first
   * `historyLength` entries were there before the agent's first turn.
   */
  notes(transcript: readonly Message[], historyLength: number): AgentNotes {
    const reasoning: TranscriptNote[] = [];
    const asides: TranscriptNote[] = [];
    let turnIndex = 0;
    for (let index = historyLength; index < transcript.length; index++) {
      const role = transcript[index]?.role;
      const isReply = role === "assistant" && transcript[index + 1]?.role !== "calls";
      if (role !== "calls" && !isReply) continue;
      const turn = this.turns[turnIndex++];
      if (turn?.reasoning) reasoning.push({ index, text: turn.reasoning });
      // Some scenarios put the text beside calls into the transcript themselves.
      const missingFromTranscript = role === "calls" && transcript[index - 1]?.role !== "assistant";
      if (missingFromTranscript && turn?.text.trim()) asides.push({ index, text: turn.text });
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
