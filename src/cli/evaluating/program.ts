// Turns the `--agent-*` flags and the config's `programs` into agents.
import { dirname, resolve } from "node:path";
import { InputError } from "../../errors/index.js";
import type { Agent, ProgramConfig, ProgramEntry, ProgramHost } from "../../eval/index.js";
import { AgentListener, agentWithListener } from "../../server/index.js";
import type { Config } from "../config.js";
import { chooseModel } from "../models.js";
import type { EvalFlags } from "./flags.js";

/** The variable that holds the key of the service that --agent-endpoint names. */
const SERVICE_KEY = "AFTERSTATE_AGENT_KEY";

const listOf = (flag: string | readonly string[] | undefined): string[] => (flag === undefined ? [] : [flag].flat());

const badFlag = (problem: string): InputError => new InputError("bad_flag", problem);

/** Whether a flag names an agent. If one does, the flags replace all of the config's agents. */
export const namesAgents = ({ model, agent, agentCommand, agentEndpoint }: EvalFlags): boolean =>
  (model ?? agent ?? agentCommand ?? agentEndpoint) !== undefined;

/** Gives each entry without a label a default one: `program`, `program-2`, `service` and so on. */
function withLabels(entries: readonly ProgramConfig[]): (ProgramConfig & { label: string })[] {
  const counts = { program: 0, service: 0 };
  return entries.map((entry) => {
    const kind = entry.command === undefined ? "service" : "program";
    const count = ++counts[kind];
    return { ...entry, label: entry.label || (count > 1 ? `${kind}-${count}` : kind) };
  });
}

/** The labels of the config's programs, by which --agent may pick them. */
export const programLabels = ({ programs = [] }: Config): string[] => withLabels(programs).map(({ label }) => label);

/**
 * The entries that the flags name: the commands, and then the endpoints. Labels and models are assigned in that order.
 */
function entriesFromFlags(flags: EvalFlags): ProgramConfig[] {
  const [commands, endpoints] = [listOf(flags.agentCommand), listOf(flags.agentEndpoint)];
  if (commands.some((command) => !command.trim())) throw badFlag("--agent-command is empty.");
  const api_key_env = process.env[SERVICE_KEY]?.trim() ? SERVICE_KEY : undefined;
  const entries = [
    ...commands.map((command) => ({ command })),
    ...endpoints.map((endpoint) => ({ endpoint, api_key_env })),
  ];
  const labels = listOf(flags.agentLabel);
  if (labels.length > 0 && labels.length !== entries.length) {
    throw badFlag("Give one --agent-label for each --agent-command and --agent-endpoint, or none.");
  }
  return entries.map((entry, at) => ({ ...entry, label: labels[at] }));
}

/** The programs and services that play. Flags override the settings of the config's entries. */
export function programEntries(flags: EvalFlags, config: Config): ProgramEntry[] {
  const folder = flags.config && resolve(dirname(flags.config));
  const picked = withLabels(config.programs ?? []).filter(
    ({ label }) => !namesAgents(flags) || flags.agent?.includes(label),
  );
  const entries: (ProgramConfig & Pick<ProgramEntry, "label" | "folder">)[] = [
    ...withLabels(entriesFromFlags(flags)),
    ...picked.map((entry) => ({ ...entry, folder })),
  ];
  const { agentSeconds, agentEnv, agentTurns } = flags;
  const models = listOf(flags.agentModel);
  if (entries.length === 0 && (agentSeconds ?? models[0]) !== undefined) {
    throw badFlag("--agent-seconds and --agent-model need --agent-command or --agent-endpoint.");
  }
  if ((agentEnv ?? agentTurns) !== undefined && !entries.some(({ command }) => command)) {
    throw badFlag("--agent-env and --agent-turns need --agent-command.");
  }
  if (models.length > 1 && models.length !== entries.length) {
    throw badFlag("Give --agent-model once for all programs, or once for each.");
  }
  return entries.map((entry, at) => {
    const model = models[at] ?? models[0] ?? entry.model;
    // A model's name is looked up in the program's own model entry first, and then in the config's `models`.
    const known = [...(typeof entry.model === "object" ? [entry.model] : []), ...(config.models ?? [])];
    const name = typeof model === "object" ? model.model : model;
    return {
      ...entry,
      seconds: agentSeconds ?? entry.seconds,
      turns: agentTurns ?? entry.turns,
      env: agentEnv ? [...agentEnv] : entry.env,
      model: name ? chooseModel(name, flags.baseUrl, typeof model === "object" ? [model] : known) : undefined,
    };
  });
}

/**
 * Returns a function that makes the agent of an entry. Commands reach their episodes on loopback, and services at the
 * address that the flags give.
 */
export function programMaker(
  flags: EvalFlags,
  config: Config,
  host: Omit<ProgramHost, "openAgentUrl">,
): (entry: ProgramEntry) => Agent {
  const address = { host: flags.agentHost, port: flags.agentPort, url: flags.agentUrl };
  const loopback = new AgentListener({}, config.limits);
  let published: AgentListener | undefined;
  return (entry) => {
    if (entry.command) return agentWithListener(loopback, entry, host);
    published ??= new AgentListener(address, config.limits);
    return agentWithListener(published, entry, host);
  };
}
