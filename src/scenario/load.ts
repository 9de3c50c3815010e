// Loads a scenario folder: reads and validates scenario.yaml, the starting state, the tools, the tasks and the
// generators.
import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { type Tool, type Toolbox, toolbox } from "../backends/index.js";
import { didYouMean, InputError } from "../errors/index.js";
import { codeSource, parseAt, readText, readYamlAs, type ValueSource, type YamlFile } from "../files/index.js";
import { ineffectiveOptions } from "../grading/index.js";
import { clockAt, type TableSpecs } from "../world/index.js";
import type { ComputedTask, Family } from "./define/family.js";
import { checkServers } from "./folder/check-servers.js";
import { folderHashes } from "./folder/folder-hash.js";
import { FolderScenario, type LoadWarning } from "./folder/folder-scenario.js";
import { createImporter, type Importer } from "./folder/import-module.js";
import { scenarioFileOf } from "./folder/locate.js";
import { ScenarioStores } from "./folder/scenario-stores.js";
import { readGenerationCache } from "./format/frozen-file.js";
import { type ScenarioFile, scenarioFileSchema, stateSchema, tablesSchema } from "./format/scenario-file.js";
import { LEVELS } from "./policy/rules.js";
import { DataFiles, type WrittenTables } from "./sheets/data-files.js";
import { isSheetName } from "./sheets/options.js";
import { FolderCatalog, type Generators } from "./tasks/catalog.js";
import type { TaskContext } from "./tasks/folder-task.js";
import type { KnownTables } from "./tasks/read-expect.js";
import { baseState, refuseNonJson, type State } from "./tasks/state.js";
import { readWrittenTasks } from "./tasks/written-tasks.js";

/** Names that a scenario's tools can't have. The tool dialect adds the first two, and `afterstate tools` the others. */
const RESERVED_TOOLS = ["send_message", "finish_task", "load_state", "dump_state"];

const ALL_LEVELS = [0, ...LEVELS];

/** What each step of loading needs. */
interface LoadContext {
  readonly config: ScenarioFile;
  readonly source: ValueSource;
  readonly load: Importer;
  /**
   * Resolves the file that a key of scenario.yaml names, and throws if it is missing. `levels` stands for
   * `levels.instructions_file`.
   */
  fileAt(key: "instructions_file" | "state_file" | "tools" | "generators" | "levels"): string | undefined;
}

function checkSpecs({ config, source }: LoadContext, specs: TableSpecs): TableSpecs {
  for (const [name, spec] of Object.entries(specs)) {
    const refuse = (path: string[], problem: string): InputError => source.error(["tables", name, ...path], problem);
    if (spec.key.length === 0 && Object.keys(config.servers).length === 0)
      throw refuse([], 'Add "key: id", or the field that identifies a row.');
    if (spec.key.includes("__proto__")) throw refuse(["key"], 'No row can hold "__proto__". Choose another field.');
    if (spec.generated && spec.key.length !== 1) throw refuse(["generated"], "A generated key must be one field.");
    for (const [field, target] of Object.entries(spec.references)) {
      if (Object.hasOwn(specs, target)) continue;
      throw refuse(["references", field], `There is no table "${target}".${didYouMean(target, Object.keys(specs))}`);
    }
  }
  return specs;
}

/** Warns about table options that have no effect, and passes on the stores' warnings. */
function optionWarnings(source: ValueSource, stores: ScenarioStores): LoadWarning[] {
  const ineffective = ineffectiveOptions(stores.specs).map(({ path, message }) =>
    source.error(["tables", ...path], message),
  );
  return [...ineffective, ...stores.warnings()].map(({ place, problem }) => ({
    code: "idle_option",
    file: source.file,
    line: place?.line,
    message: problem,
  }));
}

async function readState(
  { config, source, load, fileAt }: LoadContext,
  tables: KnownTables,
  data: DataFiles,
): Promise<State> {
  const stateAt = (from: ValueSource, path: string[], given: WrittenTables): State => {
    const [rows, rowsSource] = data.tables(from, path, given);
    return baseState(rowsSource, path, rows, tables);
  };
  const file = fileAt("state_file");
  if (!file) return stateAt(source, ["state"], config.state ?? {});
  if (config.state) throw source.error(["state_file"], 'Give "state" or "state_file", not both.');
  if (isSheetName(file)) {
    throw source.error(["state_file"], `This file holds one table. Write "state: { TABLE: ${config.state_file} }".`);
  }
  if (/\.[cm]?[jt]s$/.test(file)) {
    const module = codeSource(file, "The default export");
    const rows = parseAt(module, [], tablesSchema, await load(file));
    refuseNonJson(module, [], rows);
    return baseState(module, [], rows, tables);
  }
  const [rows, yaml] = readYamlAs(file, stateSchema);
  return stateAt(yaml, [], rows);
}

function readInstructions({ config, source, fileAt }: LoadContext): string {
  const file = fileAt("instructions_file");
  if (file && config.instructions !== undefined) {
    throw source.error(["instructions_file"], 'Give "instructions" or "instructions_file", not both.');
  }
  return (file ? readText(file) : (config.instructions ?? "")).trim();
}

/**
 * Loads a module whose default export is a list. `nameOf` must return a string for each item, and two items may share a
 * name only if they share no level.
 */
async function readList<Item>(
  load: Importer,
  file: string,
  what: string,
  nameOf: (item: Item) => unknown,
  levelsOf: (item: Item) => readonly number[],
): Promise<Item[]> {
  const list = await load(file);
  const items = Array.isArray(list) ? (list.flat() as Item[]) : undefined;
  const names = items?.map((item) => item && nameOf(item));
  if (!items || !names?.every((name) => typeof name === "string")) {
    throw new InputError("bad_module", `Its default export must be a list of ${what}.`, { file });
  }
  const clash = (a: Item, b: Item): boolean =>
    nameOf(a) === nameOf(b) && levelsOf(a).some((level) => levelsOf(b).includes(level));
  const duplicate = names[items.findIndex((item, at) => items.slice(0, at).some((other) => clash(item, other)))];
  if (duplicate) throw new InputError("bad_module", `It lists "${duplicate}" twice. Rename or remove one.`, { file });
  return items;
}

async function readTools({ config, source, load, fileAt }: LoadContext): Promise<Tool[]> {
  const file = fileAt("tools");
  if (!file && Object.keys(config.servers).length === 0)
    throw source.error([], 'A scenario needs "tools", "servers" or both.');
  if (!file) return [];
  const tools = await readList<Tool>(
    load,
    file,
    "defineTool(…)",
    (tool) => tool.inputSchema && tool.name,
    (tool) => tool.levels ?? ALL_LEVELS,
  );
  const reserved = tools.find(({ name }) => RESERVED_TOOLS.includes(name));
  if (reserved)
    throw new InputError("bad_module", `The tool name "${reserved.name}" is reserved. Rename it.`, { file });
  return tools;
}

async function readGenerators({ config, source, load, fileAt }: LoadContext): Promise<Generators> {
  const file = fileAt("generators") ?? join(dirname(source.file), "generators.ts");
  const nameOf = (definition: Family | ComputedTask): unknown =>
    definition.kind && (definition.kind === "task" ? definition.id : definition.name);
  const levelsOf = (definition: Family | ComputedTask): readonly number[] =>
    (definition.kind === "family" && definition.levels) || [0];
  const definitions = existsSync(file)
    ? await readList(load, file, "defineFamily(…) and defineTask(…)", nameOf, levelsOf)
    : [];
  const cache = readGenerationCache(dirname(source.file), config.version);
  return { file, definitions, sizes: config.splits, levelSizes: config.levels.splits, ...cache };
}

/** Loads a built-in scenario by name, or a scenario folder. It runs the folder's code. */
export function loadScenario(nameOrFolder: string): Promise<FolderScenario> {
  return loadWithDrafts(nameOrFolder, undefined);
}

/**
 * Loads a scenario for the commands that write tasks. `drafts` are extra task files, which may be outside the folder.
 * When `drafts` is given, even as an empty list, a scenario without tasks is accepted.
 */
export async function loadWithDrafts(
  nameOrFolder: string,
  drafts: readonly string[] | undefined,
): Promise<FolderScenario> {
  const [config, source] = readYamlAs(scenarioFileOf(nameOrFolder), scenarioFileSchema);
  const stores = new ScenarioStores(config, source);
  try {
    return await readScenario(config, source, stores, drafts);
  } catch (error) {
    await stores.close();
    throw error;
  }
}

async function readScenario(
  config: ScenarioFile,
  source: YamlFile,
  stores: ScenarioStores,
  drafts: readonly string[] | undefined,
): Promise<FolderScenario> {
  const folder = dirname(source.file);
  const fileAt: LoadContext["fileAt"] = (key) => {
    const given = (key === "levels" ? config.levels.instructions_file : config[key])?.replaceAll("\\", "/");
    if (given === undefined) return undefined;
    const file = isAbsolute(given) ? given : join(folder, given);
    if (existsSync(file) && statSync(file).isFile()) return file;
    throw source.error([key], `There is no file ${file}. Paths start at the scenario's folder.`);
  };
  const loading: LoadContext = { config, source, load: createImporter(folder), fileAt };

  await stores.open(loading.load);
  const external = Object.keys(config.servers).length > 0;
  const tables = { specs: checkSpecs(loading, stores.specs), open: external && !stores.describesAll };
  const clock = clockAt(config.now);
  const data = new DataFiles(folder, tables.specs);
  const state = await readState(loading, tables, data);
  checkServers(config, source, [...Object.keys(tables.specs), ...Object.keys(state.keyless)], stores);
  const defined = await readTools(loading);
  const toolboxes = ALL_LEVELS.map((level) => toolbox(defined, clock, level));
  const context: TaskContext = {
    name: config.name,
    version: config.version,
    maxTurns: config.max_turns,
    tables,
    state,
    clock,
    conduct: config.conduct && { rules: config.conduct, source },
    toolsAt: (level) => (external ? undefined : toolboxes[level]?.specs),
  };
  const { tasks, warnings } = readWrittenTasks(config, source, context, data, drafts);
  const catalog = new FolderCatalog(context, tasks, await readGenerators(loading));
  if (catalog.splits.length === 0 && !drafts) {
    const [unread] = warnings;
    if (unread) throw new InputError("bad_file", unread.message, unread);
    throw source.error([], 'This scenario has no tasks. Add tasks/<id>.yaml, "tasks_from" or generators.ts.');
  }
  const instructions = readInstructions(loading);
  const levelsFile = fileAt("levels");
  await stores.seed(
    state,
    tasks.map((task) => task.state),
  );
  return new FolderScenario({
    stores,
    config,
    file: source.file,
    folder,
    ...folderHashes(source, [fileAt("instructions_file"), levelsFile], data.used),
    instructions,
    levelInstructions: levelsFile ? readText(levelsFile).trim() : instructions,
    specs: tables.specs,
    state,
    tools: toolboxes[0] as Toolbox,
    levelTools: toolboxes.slice(1),
    toolsFile: fileAt("tools"),
    catalog,
    warnings: [...optionWarnings(source, stores), ...warnings],
    dataFiles: [...data.used],
    reload: () => loadWithDrafts(source.file, drafts),
  });
}
