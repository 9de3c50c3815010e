import type { Actors } from "../actors/index.js";
import { benchmarkNamed } from "../benchmarks/index.js";
import { InputError } from "../errors/index.js";
import { type Api, createEntryModel, type Model, type ModelEntry } from "../models/index.js";
import type { ActorFlags } from "./arguments.js";
import type { Config } from "./config.js";
import { warn } from "./output.js";

/**
 * The model that a name and a URL from flags stand for. A config entry of that name or label lends its other
 * settings; an entry for another model lends nothing, since its key and prices are not this one's.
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

/** The client for a model of a config file or of `chooseModel`. Sends nothing yet. */
export function modelFrom(entry: ModelEntry): Model {
  return createEntryModel(entry, { warn });
}

/** `create`, with the defaults of a benchmark where that is the command's only scenario. */
export function creatorFor(scenarios: readonly string[], create = modelFrom): typeof modelFrom {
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

/** The user's and the judge's models. Flags and their variables win over the config. Sends nothing yet. */
export function actorsFrom(flags: ActorFlags, config: Config, create = modelFrom): Actors {
  return { user: actorFrom("user", flags, config, create), judge: actorFrom("judge", flags, config, create) };
}
