import { dirname, resolve } from "node:path";
import { z } from "zod";
import type { Actors } from "../actors/actors.js";
import { InputError } from "../errors/input-error.js";
import { evalSettingsSchema } from "../eval/settings.js";
import { parseAt, readYaml, type Source } from "../files/yaml-file.js";
import type { Model } from "../models/model.js";
import { type ModelConfig, modelConfigSchema } from "../models/model-config.js";
import { plainLine } from "../report/plain-text.js";
import { builtinNames } from "../scenario/builtin.js";
import { limitsSchema, serveSectionSchema } from "../server/settings.js";
import { nativeConfigOf, sectionSchema } from "../thinkingbox/config/config.js";
import { createEntryModel, type ModelEntry } from "../thinkingbox/config/models.js";
import type { ActorFlags } from "./actor-options.js";

const text = z.string().min(1);
const model = z.union([modelConfigSchema, text.transform((name): ModelConfig => ({ model: name }))]);

const configSchema = z
  .strictObject({
    scenarios: z.array(text),
    models: z.array(model),
    agents: z.array(text),
    user: model,
    judge: model,
    limits: limitsSchema,
    serve: serveSectionSchema,
    eval: evalSettingsSchema,
    thinkingbox: sectionSchema,
  })
  .partial();

/** What a `--config` file says. Its paths are absolute. */
export type Config = z.output<typeof configSchema> & { readonly source?: Source };

/** Whether a scenario is given by its name, and not by a path. */
export function isScenarioName(scenario: string): boolean {
  return scenario === "thinkingbox" || builtinNames().includes(scenario);
}

/** Reads a `--config` file, ours or ThinkingBox's. Without one, nothing is set. */
export function readConfig(file: string | undefined): Config {
  if (!file) return {};
  const source = readYaml(file);
  const native = nativeConfigOf(source);
  if (native) return { ...native, source };
  if (source.value === null) throw source.error([], "The file is empty.");
  const config = parseAt(source, [], configSchema, source.value);
  const beside = (path: string): string => resolve(dirname(file), path);
  const anchor = (section: Record<string, unknown> | undefined, keys: readonly string[]): void => {
    for (const key of keys) if (typeof section?.[key] === "string") section[key] = beside(section[key]);
  };
  anchor(config.eval, ["out", "task_list"]);
  anchor(config.serve, ["record"]);
  anchor(config.thinkingbox, ["data", "test_list", "servers"]);
  // A bare name is looked up on PATH.
  if (/[/\\]/.test(config.thinkingbox?.python ?? "")) anchor(config.thinkingbox, ["python"]);
  return {
    ...config,
    scenarios: config.scenarios?.map((each) => (isScenarioName(each) ? each : beside(each))),
    source,
  };
}

/** A line for the operator, on stderr. */
export function warn(message: string): void {
  // On a terminal, a progress line may be standing there.
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}afterstate: ${plainLine(message)}\n`);
}

/**
 * The model that a name and a URL from flags stand for. A config entry of that name or label lends its other
 * settings; an entry for another model lends nothing, since its key and prices are not this one's.
 */
export function chooseModel(name: string, baseUrl: string | undefined, entries: readonly ModelEntry[]): ModelEntry {
  const entry = entries.find(({ label }) => label === name) ?? entries.find((each) => each.model === name);
  return { ...(entry ?? { model: name }), ...(baseUrl ? { base_url: baseUrl, native: undefined } : {}) };
}

/** The client for a model of a config file or of `chooseModel`. Sends nothing yet. */
export function modelFrom(entry: ModelEntry): Model {
  return createEntryModel(entry, { warn });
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
