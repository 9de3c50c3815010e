// Encodes an `AgentPrompt` for a worker to send to the process that writes the run, and decodes it there.
import type { ToolSpec } from "../backends/index.js";
import { parseJson, stringifyJson } from "../world/index.js";
import { type AgentPrompt, hashAgentPrompt } from "./manifest/agent-prompt.js";

export interface SentAgentPrompt {
  readonly prompts: readonly string[];
  readonly toolset: string;
  /** The tools as JSON, sent only the first time for each toolset: they are large, and most trials share them. */
  readonly tools: string | undefined;
}

/** Returns an encoder for one sender. One `agentPromptReader` must decode all that it encodes, in order. */
export function agentPromptSender(): (agentPrompt: AgentPrompt) => SentAgentPrompt {
  const sent = new Set<string>();
  return ({ prompts, tools }) => {
    const { toolset } = hashAgentPrompt({ prompts: [], tools });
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
