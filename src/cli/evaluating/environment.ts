import type { Actors } from "../../actors/actors.js";
import { EPISODE_LIMITS } from "../../episode/limits.js";
import { InputError } from "../../errors/input-error.js";
import type { Agent } from "../../eval/agents/agent.js";
import type { Environment } from "../../eval/environments/environment.js";
import { LocalEnvironment } from "../../eval/environments/local.js";
import type { Endpoint } from "../../eval/preflight.js";
import type { EvalSettings } from "../../eval/settings.js";
import { builtinNames } from "../../scenario/builtin.js";
import type { Scenario } from "../../scenario/scenario.js";
import { actorFrom, actorsFrom, type Config, warn } from "../config.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import type { EvalFlags } from "./flags.js";

/** Episodes in this process, under the config's limits. */
export function localEnvironment(scenarios: readonly Scenario[], actors: Actors, _config: Config): LocalEnvironment {
  const said = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
  return new LocalEnvironment({ scenarios, actors, limits: EPISODE_LIMITS, processEpisodes: 64, warn: warnOnce });
}

export function actorEndpoints(actors: Actors): Endpoint[] {
  return (["user", "judge"] as const).flatMap((role) => (actors[role] ? [{ role, model: actors[role] }] : []));
}

/** Where a run's episodes are played. */
export interface Venue {
  readonly environment: Environment;
  /** The user's and the judge's, where this process calls them. */
  readonly endpoints: readonly Endpoint[];
  /** The arguments that its scenarios were loaded from, where that was here. */
  readonly sources: readonly string[];
  close(): Promise<void>;
}

export async function openVenue(
  names: readonly string[],
  agents: readonly Agent[],
  _settings: EvalSettings,
  flags: EvalFlags,
  config: Config,
): Promise<Venue> {
  if (names.length === 0) {
    throw new InputError("no_scenario", `Name a scenario: a folder, or one of ${builtinNames().join(", ")}.`);
  }
  const scriptsOnly = agents.every(({ kind }) => kind === "scripted");
  const actors = scriptsOnly ? { judge: actorFrom("judge", flags, config) } : actorsFrom(flags, config);
  const scenarios = await openScenarios(names, flags);
  return {
    environment: localEnvironment(scenarios, actors, config),
    endpoints: actorEndpoints(actors),
    sources: names,
    close: () => closeScenarios(scenarios),
  };
}
