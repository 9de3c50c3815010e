import { dirname, resolve } from "node:path";
import { z } from "zod";
import { nativeConfigOf, sectionSchema } from "../benchmarks/thinkingbox/config/config.js";
import { THINKINGBOX } from "../benchmarks/thinkingbox/options.js";
import { evalSettingsSchema } from "../eval/settings.js";
import { parseAt, readYaml, type Source } from "../files/yaml-file.js";
import { type ModelConfig, modelConfigSchema } from "../models/model-config.js";
import { builtinNames } from "../scenario/builtin.js";
import { limitsSchema, serveSectionSchema } from "../server/settings.js";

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
  return scenario === THINKINGBOX || builtinNames().includes(scenario);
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
