// Turns a caller's options into models and scenarios. They may come from plain JavaScript, so each is checked here.

import type { z } from "zod";
import { didYouMean, InputError, quote, schemaProblemSummary } from "../errors/index.js";
import { createModel, type Model, type ModelConfig, modelConfigSchema } from "../models/index.js";
import { loadScenario, type Scenario } from "../scenario/index.js";
import type { Warn } from "./warnings.js";

/** A built-in name, a folder, or a scenario that is already loaded. */
export type ScenarioChoice = string | Scenario;

/** `provider/name`, an entry as in a config file, or a client that is already made. */
export type ModelChoice = string | ModelConfig | Model;

/** Throws `InputError` for a value that the schema refuses. `name` identifies the option in the message. */
export function parseOption<Schema extends z.ZodType>(name: string, schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new InputError("bad_option", `${name}: ${schemaProblemSummary(schema, value)}`);
}

/** Throws `InputError` for an unknown key, since a misspelt option would otherwise be ignored silently. */
export function refuseUnknownOptions(options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new InputError("bad_option", "Give the options as an object.");
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new InputError("bad_option", `Unknown option ${quote(unknown)}.${didYouMean(unknown, known)}`);
}

export function listOption<Item>(name: string, value: readonly Item[] | undefined): readonly Item[] {
  if (value === undefined || Array.isArray(value)) return value ?? [];
  throw new InputError("bad_option", `${name}: Expected a list.`);
}

export type CreateModel = (config: ModelConfig) => Model;

export const modelCreator =
  (warn: Warn): CreateModel =>
  (config) =>
    createModel(config, { warn });

export function modelOf(name: string, choice: ModelChoice, create: CreateModel): Model {
  if (typeof choice === "object" && choice && "complete" in choice) return choice;
  return create(parseOption(name, modelConfigSchema, typeof choice === "string" ? { model: choice } : choice));
}

export interface OpenScenarios {
  readonly scenarios: readonly Scenario[];
  /** Closes the scenarios that were loaded by name. The caller closes those that it passed in already loaded. */
  close(): Promise<void>;
}

export async function openScenarioChoices(
  choices: readonly ScenarioChoice[],
  load: (name: string) => Promise<Scenario> = loadScenario,
): Promise<OpenScenarios> {
  const scenarios: Scenario[] = [];
  const loaded: Scenario[] = [];
  const close = async (): Promise<void> => void (await Promise.all(loaded.map((scenario) => scenario.close())));
  try {
    for (const choice of new Set(choices)) {
      const scenario = typeof choice === "string" ? await load(choice) : choice;
      if (typeof choice === "string") loaded.push(scenario);
      if (!scenario?.catalog) {
        throw new InputError("bad_option", "A scenario is a name, a folder, or the awaited result of loadScenario().");
      }
      if (scenarios.some(({ name }) => name === scenario.name)) {
        const place = typeof choice === "string" ? { file: choice } : undefined;
        throw new InputError("duplicate_scenario", `Two scenarios are named "${scenario.name}". Rename one.`, place);
      }
      scenarios.push(scenario);
    }
    return { scenarios, close };
  } catch (error) {
    await close();
    throw error;
  }
}
