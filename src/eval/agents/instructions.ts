// A team's own system prompt, which its agent reads before the scenario's.
import { resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../errors/index.js";
import { readText } from "../../files/index.js";
import { modelConfigSchema } from "../../models/index.js";
import type { Agent } from "./agent.js";

export type Instructions = NonNullable<Agent["instructions"]>;

/** A model that plays the agent. The user's and the judge's have prompts of ours. */
export const agentModelSchema = modelConfigSchema.extend({
  instructions_file: z.string().min(1).optional().describe("A system prompt to put before the scenario's."),
});

export type AgentModelConfig = z.infer<typeof agentModelSchema>;

/** An empty prompt is refused, since the experiment would silently be one without a prompt. */
export function readInstructions(file: string | undefined): Instructions | undefined {
  if (file === undefined) return undefined;
  if (!file) throw new InputError("bad_flag", "--instructions needs the name of a file.");
  const text = readText(file).trim();
  if (text) return { text, file: resolve(file) };
  throw new InputError("bad_file", "This prompt is empty. Write one, or leave the file out.", { file });
}

/** An agent that has instructions already keeps them. */
export function withInstructions(agent: Agent, instructions: Instructions | undefined): Agent {
  return agent.instructions || !instructions ? agent : { ...agent, instructions };
}
