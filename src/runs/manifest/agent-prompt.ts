// An agent's system prompts and tools, and how a manifest stores each of them once, under its hash.
import type { ToolSpec } from "../../backends/index.js";
import { sha256 } from "../../files/index.js";
import type { Scenario } from "../../scenario/index.js";
import { canonicalJson } from "../../world/index.js";
import type { TrialHead } from "../trials/trial.js";
import type { Manifest, RecordedTool } from "./manifest.js";

/** What an agent is given before the conversation starts. */
export interface AgentPrompt {
  /** The system messages, in order. */
  readonly prompts: readonly string[];
  readonly tools: readonly ToolSpec[];
}

/** The instructions and tools that every task of one level gives an agent. */
export async function agentPromptAt(
  scenario: Pick<Scenario, "instructions" | "instructionsAt" | "listTools">,
  level: number,
): Promise<AgentPrompt> {
  const instructions = scenario.instructionsAt?.(level) ?? scenario.instructions;
  return { prompts: [instructions].filter(Boolean), tools: await scenario.listTools(level) };
}

/** The part of a manifest that holds each prompt and toolset once. */
export type PromptsAndToolsets = Pick<Manifest, "prompts" | "toolsets">;

const shortHash = (text: string): string => sha256(text).slice(0, 16);

// Episodes of one scenario share their list of tools, so it is hashed once rather than once a trial.
const hashedToolsets = new WeakMap<readonly ToolSpec[], { hash: string; tools: RecordedTool[] }>();

function hashedToolset(specs: readonly ToolSpec[]): { hash: string; tools: RecordedTool[] } {
  let hashed = hashedToolsets.get(specs);
  if (!hashed) {
    const tools = specs.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema }));
    hashed = { hash: shortHash(canonicalJson(tools)), tools };
    hashedToolsets.set(specs, hashed);
  }
  return hashed;
}

/** The hashes of the prompts and of the toolset, and the contents to store under those hashes. */
export function hashAgentPrompt(agentPrompt: AgentPrompt): {
  prompts: string[];
  toolset: string;
  contents: PromptsAndToolsets;
} {
  const prompts = agentPrompt.prompts.filter(Boolean).map((text) => [shortHash(text), text] as const);
  const { hash, tools } = hashedToolset(agentPrompt.tools);
  return {
    prompts: prompts.map(([key]) => key),
    toolset: hash,
    contents: { prompts: Object.fromEntries(prompts), toolsets: { [hash]: tools } },
  };
}

export function mergePromptsAndToolsets(...parts: readonly PromptsAndToolsets[]): PromptsAndToolsets {
  return {
    prompts: Object.assign({}, ...parts.map(({ prompts }) => prompts)),
    toolsets: Object.assign({}, ...parts.map(({ toolsets }) => toolsets)),
  };
}

/** What a trial's agent was given. Undefined when the manifest lacks any of it. */
export function agentPromptOf(
  manifest: Manifest,
  trial: Pick<TrialHead, "scenario" | "prompts" | "toolset">,
): AgentPrompt | undefined {
  const scenario = manifest.scenarios.find(({ name }) => name === trial.scenario);
  const prompts = (trial.prompts ?? scenario?.prompts)?.map((hash) => manifest.prompts[hash]);
  const tools = manifest.toolsets[trial.toolset ?? scenario?.toolset ?? ""];
  if (!tools || !prompts?.every((text) => text !== undefined)) return undefined;
  return {
    prompts,
    tools: tools.map(({ name, description, input_schema }) => ({ name, description, inputSchema: input_schema })),
  };
}
