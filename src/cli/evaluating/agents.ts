import { InputError } from "../../errors/index.js";
import {
  type Agent,
  type Instructions,
  modelAgent,
  readInstructions,
  scriptedAgent,
  withInstructions,
} from "../../eval/index.js";
import type { ModelEntry } from "../../models/index.js";
import type { Config } from "../config.js";
import { chooseModel, modelFrom, withApi } from "../models.js";
import { warn } from "../output.js";
import type { EvalFlags } from "./flags.js";
import { namesAgents, programEntries, programLabels, programMaker } from "./program.js";

/** The models that play the agent. Any agent named by a flag replaces all of the config's. */
export function agentModels(flags: EvalFlags, config: Config): ModelEntry[] {
  const entries = config.models ?? [];
  const chosen = namesAgents(flags)
    ? (flags.model ?? []).map((name) => chooseModel(name, flags.baseUrl, entries))
    : entries.map((entry) => chooseModel(entry.model, flags.baseUrl, [entry]));
  return chosen.map((entry) => withApi(entry, flags.api));
}

/** Reads an agent's prompt. The flag overrides the model's own file, which overrides the `eval` section's. */
export const instructionsFor = (flags: EvalFlags, config: Config, entry?: ModelEntry): Instructions | undefined =>
  readInstructions(flags.instructions ?? entry?.instructions_file ?? config.eval?.instructions_file);

/**
 * Makes the agents that the flags or the config name. With `describedOnly`, queue workers will play them, so this
 * machine needs none of their keys.
 */
export function agentsFrom(
  flags: EvalFlags,
  config: Config,
  create = modelFrom,
  describedOnly = false,
  onWarning = warn,
): Agent[] {
  const labels = programLabels(config);
  const scripts = namesAgents(flags) ? flags.agent?.filter((name) => !labels.includes(name)) : config.agents;
  const shared = instructionsFor(flags, config);
  const instructionsOf = (entry: ModelEntry) =>
    flags.instructions ? shared : readInstructions(entry.instructions_file);
  const agents = [
    ...agentModels(flags, config).map((entry) => withInstructions(modelAgent(create(entry)), instructionsOf(entry))),
    ...(scripts ?? []).map(scriptedAgent),
    ...programEntries(flags, config).map(programMaker(flags, config, { warn: onWarning, describedOnly })),
  ].map((agent) => withInstructions(agent, shared));
  if (agents.length === 0) {
    throw new InputError("no_agent", "Say who plays: --model provider/name, or --agent reference to try the tasks.");
  }
  const duplicate = agents.find(({ id }, index) => agents.findIndex((other) => other.id === id) !== index);
  if (!duplicate) return agents;
  throw new InputError(
    "duplicate_agent",
    `${duplicate.id} is named twice. In a config, give each entry its own label.`,
  );
}
