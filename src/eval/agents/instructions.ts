// The operator's own system prompt, which the agent reads before the scenario's.
import { resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors/index.js";
import { readText } from "../../files/index.js";
import { modelConfigSchema } from "../../models/index.js";
import type { Agent } from "./agent.js";

export type Instructions = NonNullable<Agent["instructions"]>;

/**
 * The config of a model that plays the agent. Only it takes a prompt, since the user and the judge have built-in ones.
 */
export const agentModelSchema = modelConfigSchema.extend({
  instructions_file: z.string().min(1).optional().describe("A system prompt to put before the scenario's."),
});

export type AgentModelConfig = z.infer<typeof agentModelSchema>;

/** Reads a prompt file. An empty one is refused, since the run would otherwise go ahead without a prompt, unnoticed. */
export function readInstructions(file: string | undefined): Instructions | undefined {
  if (file === undefined) return undefined;
  if (!file) throw new InputError("bad_flag", "--instructions needs the name of a file.");
  const text = readText(file).trim();
  if (text) return { text, file: resolve(file) };
  throw new InputError("bad_file", "This prompt is empty. Write one, or leave the file out.", { file });
}

/** Gives the agent these instructions, unless it already has its own. */
export function withInstructions(agent: Agent, instructions: Instructions | undefined): Agent {
  return agent.instructions || !instructions ? agent : { ...agent, instructions };
}
