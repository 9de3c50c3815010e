import type { Message } from "../../events/transcript.js";
import type { AssistantMessage, Usage } from "../../models/model.js";
import { addUsage, NO_USAGE } from "../../models/usage.js";
import type { Attempt, Briefing, Note } from "../../runs/index.js";

/** Signs of trouble on the agent's side, which reports count beside the grader's own flags. */
export const AGENT_FLAGS = [
  "truncated",
  "empty_reply",
  "unreadable_call",
  "unparsed_tool_call",
  "switched_api",
] as const;

/** What only the agent's side knows of an attempt. */
export class AgentLog {
  usage: Usage = NO_USAGE;
  /** Time spent waiting for the agent. */
  agentMs = 0;
  /** What the agent was given, where that is not the seat's opening. */
  briefing: Briefing | undefined;
  /** The provider's message, where its refusal ended an episode that was then graded. */
  refusal: string | undefined;
  readonly flags = new Set<(typeof AGENT_FLAGS)[number]>();
  /** One for each turn that the agent took, where it keeps them. */
  readonly turns: Pick<AssistantMessage, "text" | "reasoning">[] = [];

  /** `checkpoint` is for the agent to call before it spends more. That may abort its signal. */
  constructor(readonly checkpoint: () => void = () => {}) {}

  spend(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
  }

  /** Ties each turn's reasoning and aside to its entry in the transcript, whose first `given` entries were given. */
  notes(transcript: readonly Message[], given: number): Pick<Attempt, "reasoning" | "asides"> {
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
    return { reasoning, asides };
  }
}
