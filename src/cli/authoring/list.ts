// `list`: prints the scenarios, or one scenario's tasks.
import { type Column, renderTerminal, type Section, tableOf } from "../../report/index.js";
import {
  CATALOG_SPLITS,
  type CatalogSplit,
  distinctSplits,
  familiesOf,
  findTask,
  levelsOf,
  type NamedCatalog,
  resolveSplit,
  type Scenario,
  type Task,
  tasksInScope,
} from "../../scenario/index.js";
import type { BenchmarkFlags } from "../benchmarks.js";
import { jsonOutput } from "../output.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";

interface ListFlags extends BenchmarkFlags {
  readonly split?: string;
  readonly level?: readonly number[];
  readonly family?: string;
  readonly limit?: number;
  readonly tag?: readonly string[];
  readonly json?: boolean;
}

interface Listing {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  /** Each split's size within the chosen levels and family. `tasks` is null for an endless split. */
  readonly splits: Readonly<Record<string, { readonly tasks: number | null; readonly endless: boolean }>>;
  readonly levels: readonly { readonly level: number; readonly families: readonly string[] }[];
  readonly tasks?: readonly Pick<Task, "uid" | "split" | "tags" | "description">[] | undefined;
}

/** The search of an endless split gives up after this many tasks in a row without the tags. */
const MAX_MISSES = 2000;
/** How many generated training tasks are listed when there is no --limit. */
const DEFAULT_TRAINING_TASKS = 20;

/**
 * Yields a level's tasks that have fixed ids. Generated training tasks are endless, so they are included only for
 * `--split train` together with a filter or a limit.
 */
function* tasksAt(scenario: Scenario, level: number, flags: ListFlags): Generator<Task> {
  const { split: only, family, tag: tags = [], limit = DEFAULT_TRAINING_TASKS } = flags;
  const source = tasksInScope(scenario, { level, family });
  const { catalog } = source;
  const taskAt = (split: CatalogSplit, index: number): Task => findTask([scenario], catalog.uidAt(split, index)).task;
  const hasTags = (task: Task): boolean => tags.every((tag) => task.tags.includes(tag));
  const includesGenerated = only === "train" && (flags.level ?? family ?? flags.tag ?? flags.limit) !== undefined;
  for (const split of only === undefined ? distinctSplits(source) : [resolveSplit(source, only)]) {
    const endless = catalog.endless(split);
    const fixed = endless ? fixedCount(source) : catalog.size(split);
    for (let index = 0; index < fixed; index++) yield* [taskAt(split, index)].filter(hasTags);
    for (
      let [index, found, misses] = [fixed, 0, 0];
      endless && includesGenerated && found < limit && misses < MAX_MISSES;
      index++
    ) {
      const task = taskAt(split, index);
      misses = hasTags(task) ? 0 : misses + 1;
      if (misses > 0) continue;
      found++;
      yield task;
    }
  }
}

function take<Item>(items: Iterable<Item>, limit = Number.POSITIVE_INFINITY): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.push(item) >= limit) break;
  return taken;
}

function tasksOf(scenario: Scenario, flags: ListFlags): Listing["tasks"] {
  const tasks = (flags.level ?? [0]).flatMap((level) => take(tasksAt(scenario, level, flags), flags.limit));
  return tasks.map(({ uid, split, tags, description }) => ({ uid, split, tags, description }));
}

/** Counts the tasks from files at the start of the endless training split. */
function fixedCount({ catalog }: NamedCatalog): number {
  let count = 0;
  while (!/:(l\d-)?train-\d+$/.test(catalog.uidAt("train", count))) count++;
  return count;
}

function listingOf(scenario: Scenario, flags: ListFlags, tasks: Listing["tasks"]): Listing {
  const { name, version, description } = scenario;
  const chosen = (flags.level ?? [0]).map((level) => tasksInScope(scenario, { level, family: flags.family }).catalog);
  const splits = [...new Set(chosen.flatMap((catalog) => catalog.splits))].map((split) => {
    const endless = chosen.some((catalog) => catalog.endless(split));
    return [split, { tasks: endless ? null : chosen.reduce((sum, catalog) => sum + catalog.size(split), 0), endless }];
  });
  const levels = levelsOf(scenario).map((level) => ({ level, families: familiesOf(scenario, level) }));
  return { name, version, description, splits: Object.fromEntries(splits), levels, tasks };
}

const size = ({ splits }: Listing, split: string): string =>
  String(splits[split] ? (splits[split].tasks ?? "endless") : 0);

function sections(listings: readonly Listing[]): Section[] {
  const splits = CATALOG_SPLITS.filter((split) => split !== "base" || listings.some(({ splits }) => splits.base));
  const columns: Column<Listing>[] = [
    ["name", ({ name }) => name],
    ["version", ({ version }) => version],
    ...splits.map((split): Column<Listing> => [split, (listing) => size(listing, split)]),
    ["levels", ({ levels }) => levels.map(({ level }) => level).join(" ")],
    ["description", ({ description }) => description],
  ];
  const tasks = listings.flatMap((listing) => listing.tasks ?? []);
  const taskColumns: Column<(typeof tasks)[number]>[] = [
    ["task", ({ uid }) => uid],
    ["split", ({ split }) => split],
    ["tags", ({ tags }) => tags.join(", ")],
  ];
  if (tasks.some(({ description }) => description))
    taskColumns.push(["description", ({ description = "" }) => description]);
  const scenarios = { title: "Scenarios", table: tableOf(listings, columns, columns.length) };
  if (!listings.some((listing) => listing.tasks)) return [scenarios];
  const body = tasks.length ? { table: tableOf(tasks, taskColumns, taskColumns.length) } : { text: "None." };
  return [scenarios, { title: "Tasks", ...body }];
}

export async function list(name: string | undefined, flags: ListFlags): Promise<void> {
  const scenarios = await openScenarios(name === undefined ? [] : preferFolders([name]), flags);
  try {
    const withTasks = (name ?? flags.split ?? flags.level ?? flags.family ?? flags.tag ?? flags.limit) !== undefined;
    const listings = scenarios.map((scenario) =>
      listingOf(scenario, flags, withTasks ? tasksOf(scenario, flags) : undefined),
    );
    process.stdout.write(flags.json ? jsonOutput(listings) : renderTerminal(sections(listings)));
  } finally {
    await closeScenarios(scenarios);
  }
}
