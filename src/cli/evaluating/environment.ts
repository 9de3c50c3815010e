import type { Actors } from "../../actors/actors.js";
import { InputError } from "../../errors/input-error.js";
import type { Agent } from "../../eval/agents/agent.js";
import type { Environment } from "../../eval/environments/environment.js";
import { LocalEnvironment } from "../../eval/environments/local.js";
import { RemoteEnvironment } from "../../eval/environments/remote.js";
import { onceEach } from "../../eval/once-each.js";
import { actorEndpoints, preflight } from "../../eval/preflight.js";
import type { EvalSettings } from "../../eval/settings.js";
import { builtinNames } from "../../scenario/builtin.js";
import type { Scenario } from "../../scenario/scenario.js";
import { DEFAULT_LIMITS, episodeLimits } from "../../server/settings.js";
import type { Config } from "../config.js";
import { actorFrom, actorsFrom, modelFrom } from "../models.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { adminToken } from "../tokens.js";
import { warn } from "../warn.js";
import type { EvalFlags } from "./flags.js";

/** Episodes in this process, under the config's limits. */
export function localEnvironment(scenarios: readonly Scenario[], actors: Actors, config: Config): LocalEnvironment {
  const { limits = DEFAULT_LIMITS } = config;
  const processEpisodes = limits.process_episodes;
  return new LocalEnvironment({
    scenarios,
    actors,
    limits: episodeLimits(limits),
    processEpisodes,
    warn: onceEach(warn),
  });
}

/** Where a run's episodes are played. */
export interface Venue {
  readonly environment: Environment;
  /** The arguments that its scenarios were loaded from, where that was here. */
  readonly sources: readonly string[];
  /** Throws `InputError` unless what its episodes depend on answers. */
  preflight(): Promise<void>;
  close(): Promise<void>;
}

export function remoteEnvironment(url: string, names: readonly string[]): RemoteEnvironment {
  const token = adminToken();
  if (token) return new RemoteEnvironment(url, token, names);
  throw new InputError("missing_key", "--env-url needs the server's admin token in AFTERSTATE_ADMIN_TOKEN.");
}

function remoteVenue(url: string, names: readonly string[], agents: readonly Agent[], flags: EvalFlags): Venue {
  const local = agents.find(({ inProcessOnly }) => inProcessOnly);
  if (local) throw new InputError("bad_flag", `${local.id} runs in process only. Leave out --env-url.`);
  if (flags.userModel || flags.judgeModel) warn("With --env-url, the server's own user and judge are used.");
  const environment = remoteEnvironment(url, names);
  return { environment, sources: [], preflight: () => environment.checkReady(), close: async () => {} };
}

export async function openVenue(
  names: readonly string[],
  agents: readonly Agent[],
  settings: EvalSettings,
  flags: EvalFlags,
  config: Config,
  create = modelFrom,
): Promise<Venue> {
  if (settings.env_url) return remoteVenue(settings.env_url, names, agents, flags);
  if (names.length === 0) {
    throw new InputError("no_scenario", `Name a scenario: a folder, or one of ${builtinNames().join(", ")}.`);
  }
  const scriptsOnly = agents.every(({ kind }) => kind === "scripted");
  const actors = scriptsOnly ? { judge: actorFrom("judge", flags, config, create) } : actorsFrom(flags, config, create);
  const scenarios = await openScenarios(names, flags);
  return {
    environment: localEnvironment(scenarios, actors, config),
    preflight: () => preflight(actorEndpoints(actors), warn),
    sources: names,
    close: () => closeScenarios(scenarios),
  };
}
