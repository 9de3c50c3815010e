// Chooses where a run's episodes are played, and opens what they need.
import type { Actors } from "../../actors/index.js";
import { InputError } from "../../errors/index.js";
import { builtinNames, type Scenario } from "../../scenario/index.js";
import type { Agent } from "../agents/agent.js";
import { episodeLimits, type PlayLimits, playLimitsSchema } from "../limits.js";
import {
  type CreateModel,
  listOption,
  type ModelChoice,
  modelOf,
  type OpenScenarios,
  openScenarioChoices,
  parseOption,
  type ScenarioChoice,
} from "../options.js";
import { deduplicateWarnings, type Warn } from "../warnings.js";
import type { Environment } from "./environment.js";
import { LocalEnvironment } from "./local.js";
import { RemoteEnvironment } from "./remote.js";

export interface ActorOptions {
  /** The model that plays the user. Default: the scripted user. */
  readonly user?: ModelChoice | undefined;
  /** The model that answers rubrics. */
  readonly judge?: ModelChoice | undefined;
}

export interface EnvironmentOptions extends ActorOptions {
  /** With `env_url`, the names of some that the server has; by default all of them. */
  readonly scenarios?: readonly ScenarioChoice[] | undefined;
  readonly limits?: Partial<PlayLimits> | undefined;
  /** For `env_url`. Default: AFTERSTATE_ADMIN_TOKEN. */
  readonly admin_token?: string | undefined;
}

/** `scenarios` is empty when a server plays the episodes. */
export interface OpenEnvironment extends OpenScenarios {
  readonly environment: Environment;
}

export function actorsOf({ user, judge }: ActorOptions, create: CreateModel): Actors {
  return {
    user: user === undefined ? undefined : modelOf("user", user, create),
    judge: judge === undefined ? undefined : modelOf("judge", judge, create),
  };
}

export function localEnvironment(
  scenarios: readonly Scenario[],
  actors: Actors,
  limits: PlayLimits,
  warn: Warn,
): LocalEnvironment {
  const processEpisodes = limits.process_episodes;
  return new LocalEnvironment({
    scenarios,
    actors,
    limits: episodeLimits(limits),
    processEpisodes,
    warn: deduplicateWarnings(warn),
  });
}

export function remoteEnvironment(
  url: string,
  names: readonly string[],
  token = process.env.AFTERSTATE_ADMIN_TOKEN?.trim(),
): RemoteEnvironment {
  if (token) return new RemoteEnvironment(url, token, names);
  throw new InputError("missing_key", "--env-url needs the server's admin token in AFTERSTATE_ADMIN_TOKEN.");
}

/**
 * Scripted agents need no user model, since a solution asks its questions in the words that the scripted user knows.
 */
export const needsUserModel = (agents: readonly Agent[]): boolean => agents.some(({ kind }) => kind !== "scripted");

interface RunContext {
  /** The URL of the server that plays the episodes. Without one, this process plays them. */
  readonly url: string | undefined;
  readonly agents: readonly Agent[];
  readonly create: CreateModel;
  readonly warn: Warn;
}

export async function openEnvironment(options: EnvironmentOptions, context: RunContext): Promise<OpenEnvironment> {
  const { url, agents, create, warn } = context;
  const choices = listOption("scenarios", options.scenarios);
  if (url) {
    const inProcessAgent = agents.find(({ inProcessOnly }) => inProcessOnly);
    if (inProcessAgent)
      throw new InputError("bad_flag", `${inProcessAgent.id} runs in process only. Leave out --env-url.`);
    const names = choices.filter((choice) => typeof choice === "string");
    if (names.length < choices.length) {
      throw new InputError("bad_option", "With env_url the server loads the scenarios. Give their names.");
    }
    if (options.user || options.judge) warn("With --env-url, the server's own user and judge are used.");
    return { environment: remoteEnvironment(url, names, options.admin_token), scenarios: [], close: async () => {} };
  }
  if (choices.length === 0) {
    throw new InputError("no_scenario", `Name a scenario: a folder, or one of ${builtinNames().join(", ")}.`);
  }
  const limits = parseOption("limits", playLimitsSchema, options.limits ?? {});
  const actors = actorsOf(needsUserModel(agents) ? options : { judge: options.judge }, create);
  const opened = await openScenarioChoices(choices);
  return { ...opened, environment: localEnvironment(opened.scenarios, actors, limits, warn) };
}
