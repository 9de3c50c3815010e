import { dirname, resolve } from "node:path";
import { z } from "zod";
import { BENCHMARKS, benchmarkNamed, pathKeys, type SettingValues, sectionSchema } from "../benchmarks/index.js";
import { agentModelSchema, evalSettingsSchema, programSchema } from "../eval/index.js";
import { parseAt, parseYaml, readText, type Source } from "../files/index.js";
import { type ModelConfig, modelConfigSchema } from "../models/index.js";
import { builtinNames } from "../scenario/index.js";
import { limitsSchema, serveSectionSchema } from "../server/index.js";
import { hidesBenchmark } from "./scenario-names.js";

const text = z.string().min(1);
const named = text.transform((name): ModelConfig => ({ model: name }));
const model = z.union([modelConfigSchema, named]);

const configSchema = z
  .strictObject({
    scenarios: z.array(text),
    models: z.array(z.union([agentModelSchema, named])),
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

const nativeReaders = await Promise.all(
  BENCHMARKS.map(async ({ name, config }) => [name, await config?.load()] as const),
);

/** What a `--config` file says. Its paths are absolute. */
export type Config = z.output<typeof configSchema> & {
  /** Each benchmark's section, by its name. */
  readonly benchmarks?: Readonly<Record<string, SettingValues | undefined>>;
  readonly source?: Source;
};

/** Whether a scenario is given by its name, and not by a path. */
export function isScenarioName(scenario: string): boolean {
  return benchmarkNamed(scenario) !== undefined || builtinNames().includes(scenario);
}

/** The text that stands for a file in this process. */
const adopted = new Map<string, string>();

export const configTextOf = (file: string | undefined): string | undefined => (file ? readText(file) : undefined);

/** `readConfig`, by a text that was read before. The file may be a pipe, or may change before a worker starts. */
export function adoptConfig(file: string | undefined, text: string | undefined): Config {
  if (file && text !== undefined) adopted.set(file, text);
  return readConfig(file);
}

/** Reads a `--config` file, ours or a benchmark's. Without one, nothing is set. */
export function readConfig(file: string | undefined): Config {
  if (!file) return {};
  const source = parseYaml(adopted.get(file) ?? readText(file), file);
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
  const beside = (path: string): string => resolve(dirname(file), path);
  const anchor = (section: Record<string, unknown> | undefined, keys: readonly string[]): void => {
    for (const key of keys) if (typeof section?.[key] === "string") section[key] = beside(section[key]);
  };
  anchor(config.eval, ["out", "task_list", "instructions_file"]);
  for (const entry of config.models ?? []) anchor(entry, ["instructions_file"]);
  anchor(config.serve, ["record"]);
  for (const each of BENCHMARKS) anchor(benchmarks[each.name], pathKeys(each, benchmarks[each.name]));
  return {
    ...config,
    benchmarks,
    scenarios: config.scenarios?.map((each) =>
      isScenarioName(each) && !hidesBenchmark(each, dirname(file)) ? each : beside(each),
    ),
    source,
  };
}
