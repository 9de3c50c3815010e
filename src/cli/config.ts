import { dirname, resolve } from "node:path";
import { z } from "zod";
import { BENCHMARKS, benchmarkNamed, pathKeys, type SettingValues, sectionSchema } from "../benchmarks/index.js";
import { agentModelSchema, evalSettingsSchema, programSchema } from "../eval/index.js";
import { parseAt, parseYaml, readText, type ValueSource } from "../files/index.js";
import { type ModelConfig, modelConfigSchema } from "../models/index.js";
import { builtinNames } from "../scenario/index.js";
import { limitsSchema, serveSectionSchema } from "../server/index.js";
import { shadowsBenchmark } from "./scenario-names.js";

const text = z.string().min(1);
const modelByName = text.transform((name): ModelConfig => ({ model: name }));
const model = z.union([modelConfigSchema, modelByName]);

const configSchema = z
  .strictObject({
    scenarios: z.array(text),
    models: z.array(z.union([agentModelSchema, modelByName])),
    agents: z.array(text),
    programs: z.array(programSchema),
    user: model,
    judge: model,
    limits: limitsSchema,
    serve: serveSectionSchema,
    eval: evalSettingsSchema,
  })
  .partial();

const fileSchema = configSchema.extend(
  Object.fromEntries(BENCHMARKS.map((benchmark) => [benchmark.name, sectionSchema(benchmark).optional()])),
);

/** For each benchmark, the reader of its own config format, if it has one. */
const nativeReaders = await Promise.all(
  BENCHMARKS.map(async ({ name, config }) => [name, await config?.load()] as const),
);

/** What a `--config` file says. Its paths are absolute. */
export type Config = z.output<typeof configSchema> & {
  /** Each benchmark's section, by its name. */
  readonly benchmarks?: Readonly<Record<string, SettingValues | undefined>>;
  readonly source?: ValueSource;
};

/** Whether a scenario is given by its name, and not by a path. */
export function isScenarioName(scenario: string): boolean {
  return benchmarkNamed(scenario) !== undefined || builtinNames().includes(scenario);
}

/** The text of config files that were read earlier, by path. `readConfig` uses it instead of the file. */
const cachedTexts = new Map<string, string>();

export const configTextOf = (file: string | undefined): string | undefined => (file ? readText(file) : undefined);

/**
 * `readConfig` from text that was read earlier, which later calls then use too. The file can't simply be read again: it
 * may be a pipe, or may change before a worker starts.
 */
export function readConfigFromText(file: string | undefined, text: string | undefined): Config {
  if (file && text !== undefined) cachedTexts.set(file, text);
  return readConfig(file);
}

/** Reads a `--config` file, ours or a benchmark's. Without one, nothing is set. */
export function readConfig(file: string | undefined): Config {
  if (!file) return {};
  const source = parseYaml(cachedTexts.get(file) ?? readText(file), file);
  for (const [name, read] of nativeReaders) {
    const { settings, ...models } = read?.(source) ?? {};
    if (settings) return { ...models, benchmarks: { [name]: settings }, source };
  }
  if (source.value === null) throw source.error([], "The file is empty.");
  const parsed = parseAt(source, [], fileSchema, source.value);
  const config = parsed as Config;
  const benchmarks = Object.fromEntries(
    BENCHMARKS.map(({ name }) => [name, parsed[name] as SettingValues | undefined]),
  );
  const resolvePath = (path: string): string => resolve(dirname(file), path);
  const resolvePaths = (section: Record<string, unknown> | undefined, keys: readonly string[]): void => {
    for (const key of keys) if (typeof section?.[key] === "string") section[key] = resolvePath(section[key]);
  };
  resolvePaths(config.eval, ["out", "task_list", "instructions_file"]);
  for (const entry of config.models ?? []) resolvePaths(entry, ["instructions_file"]);
  resolvePaths(config.serve, ["record"]);
  for (const each of BENCHMARKS) resolvePaths(benchmarks[each.name], pathKeys(each, benchmarks[each.name]));
  return {
    ...config,
    benchmarks,
    scenarios: config.scenarios?.map((each) =>
      isScenarioName(each) && !shadowsBenchmark(each, dirname(file)) ? each : resolvePath(each),
    ),
    source,
  };
}
