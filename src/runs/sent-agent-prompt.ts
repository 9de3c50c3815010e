// How a worker hands a briefing to the process that writes the run.
import type { ToolSpec } from "../backends/index.js";
import { parseJson, stringifyJson } from "../world/index.js";
import { type AgentPrompt, indexBriefing } from "./manifest/agent-prompt.js";

export interface SentAgentPrompt {
  readonly prompts: readonly string[];
  readonly toolset: string;
  /** As JSON, and only the first time: tools are large, and most trials have the same. */
  readonly tools: string | undefined;
}

/** For one sender, whose briefings must all be read, in order, by one `briefingReader`. */
export function agentPromptSender(): (briefing: AgentPrompt) => SentAgentPrompt {
  const sent = new Set<string>();
  return ({ prompts, tools }) => {
    const { toolset } = indexBriefing({ prompts: [], tools });
    if (sent.has(toolset)) return { prompts, toolset, tools: undefined };
    sent.add(toolset);
    const specs = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    return { prompts, toolset, tools: stringifyJson(specs) };
  };
}

export function agentPromptReader(): (sent: SentAgentPrompt) => AgentPrompt {
  const toolsets = new Map<string, readonly ToolSpec[]>();
  return ({ prompts, toolset, tools }) => {
    if (tools !== undefined) toolsets.set(toolset, parseJson(tools));
    return { prompts, tools: toolsets.get(toolset) as readonly ToolSpec[] };
  };
}
