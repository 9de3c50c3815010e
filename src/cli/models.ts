import type { Actors } from "../actors/index.js";
import { benchmarkNamed } from "../benchmarks/index.js";
import { InputError } from "../errors/index.js";
import { type Api, createEntryModel, type Model, type ModelEntry } from "../models/index.js";
import type { ActorFlags } from "./arguments.js";
import type { Config } from "./config.js";
import { warn } from "./output.js";

/**
 * The model for a name and a base URL from flags. A config entry with that name or label supplies the other settings.
 * An entry for another model supplies nothing, since its key and prices would be wrong.
 */
export function chooseModel(name: string, baseUrl: string | undefined, entries: readonly ModelEntry[]): ModelEntry {
  const entry = entries.find(({ label }) => label === name) ?? entries.find((each) => each.model === name);
  return { ...(entry ?? { model: name }), ...(baseUrl ? { base_url: baseUrl, native: undefined } : {}) };
}

/** The entry with the wire format that `--api` names. */
export function withApi(entry: ModelEntry, api: Api | undefined): ModelEntry {
  if (!api) return entry;
  if (!entry.native || entry.api === api) return { ...entry, api };
  throw new InputError(
    "bad_flag",
    `--api can't change ${entry.model}: the benchmark's config sets that with its "type".`,
  );
}

/** Creates the client for a model entry, without sending a request. */
export function modelFrom(entry: ModelEntry): Model {
  return createEntryModel(entry, { warn });
}

/** Wraps `create` so that it applies a benchmark's model defaults, if that benchmark is the command's only scenario. */
export function modelFactoryFor(scenarios: readonly string[], create = modelFrom): typeof modelFrom {
  const benchmark = new Set(scenarios).size === 1 ? benchmarkNamed(scenarios[0] as string) : undefined;
  return (entry) => create(benchmark?.withModelDefaults?.(entry) ?? entry);
}

export function actorFrom(
  role: "user" | "judge",
  flags: ActorFlags,
  config: Config,
  create = modelFrom,
): Model | undefined {
  const entry = config[role];
  const name = flags[`${role}Model`] || entry?.model;
  const baseUrl = flags[`${role}BaseUrl`];
  if (name) return create(chooseModel(name, baseUrl, entry ? [entry] : []));
  if (baseUrl) throw new InputError("bad_flag", `--${role}-base-url needs --${role}-model.`);
  return undefined;
}

/**
 * Creates the user's and the judge's models, without sending a request. Flags and their variables override the config.
 */
export function actorsFrom(flags: ActorFlags, config: Config, create = modelFrom): Actors {
  return { user: actorFrom("user", flags, config, create), judge: actorFrom("judge", flags, config, create) };
}
