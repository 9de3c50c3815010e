import { type Column, grid, renderTerminal, type Section } from "../../report/document.js";
import { type Scenario, SPLITS, type Task } from "../../scenario/scenario.js";
import { findTask, splitOf, uidsOf } from "../../scenario/select-task.js";
import { jsonOutput } from "../output.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import type { ThinkingBoxFlags } from "../thinkingbox.js";

interface ListFlags extends ThinkingBoxFlags {
  readonly split?: string;
  readonly tag?: readonly string[];
  readonly json?: boolean;
}

interface Listing {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  /** Each split's size. An endless one has none. */
  readonly splits: Readonly<Record<string, { readonly tasks: number | null; readonly endless: boolean }>>;
  readonly tasks?: readonly Pick<Task, "uid" | "split" | "tags">[] | undefined;
}

/** Every task that has a fixed id. Those that a seed makes are without number. */
function tasksOf(scenario: Scenario, { split: only, tag: tags = [] }: ListFlags): Listing["tasks"] {
  const { catalog } = scenario;
  const splits = only === undefined ? catalog.splits : [splitOf(scenario, only)];
  return splits
    .flatMap((split) => uidsOf(scenario, split, 0, catalog.endless(split) ? fixedCount(scenario) : undefined))
    .map((uid) => findTask([scenario], uid).task)
    .filter((task) => tags.every((tag) => task.tags.includes(tag)))
    .map(({ uid, split, tags }) => ({ uid, split, tags }));
}

/** An endless split starts with the tasks from files. */
function fixedCount({ name, catalog }: Scenario): number {
  let count = 0;
  while (catalog.uidAt("train", count) !== `${name}:train-${count}`) count++;
  return count;
}

function listingOf(scenario: Scenario, tasks: Listing["tasks"]): Listing {
  const { name, version, description, catalog } = scenario;
  const splits = catalog.splits.map((split) => {
    const endless = catalog.endless(split);
    return [split, { tasks: endless ? null : catalog.size(split), endless }];
  });
  return { name, version, description, splits: Object.fromEntries(splits), tasks };
}

const size = ({ splits }: Listing, split: string): string =>
  String(splits[split] ? (splits[split].tasks ?? "endless") : 0);

function sections(listings: readonly Listing[]): Section[] {
  const columns: Column<Listing>[] = [
    ["name", ({ name }) => name],
    ["version", ({ version }) => version],
    ...SPLITS.map((split): Column<Listing> => [split, (listing) => size(listing, split)]),
    ["description", ({ description }) => description],
  ];
  const tasks = listings.flatMap((listing) => listing.tasks ?? []);
  const taskColumns: Column<(typeof tasks)[number]>[] = [
    ["task", ({ uid }) => uid],
    ["split", ({ split }) => split],
    ["tags", ({ tags }) => tags.join(", ")],
  ];
  const scenarios = { title: "Scenarios", table: grid(listings, columns, columns.length) };
  if (!listings.some((listing) => listing.tasks)) return [scenarios];
  const body = tasks.length ? { table: grid(tasks, taskColumns, taskColumns.length) } : { text: "None." };
  return [scenarios, { title: "Tasks", ...body }];
}

export async function list(name: string | undefined, flags: ListFlags): Promise<void> {
  const scenarios = await openScenarios(name === undefined ? [] : [name], flags);
  try {
    const withTasks = name !== undefined || flags.split !== undefined || flags.tag !== undefined;
    const listings = scenarios.map((scenario) => listingOf(scenario, withTasks ? tasksOf(scenario, flags) : undefined));
    process.stdout.write(flags.json ? jsonOutput(listings) : renderTerminal(sections(listings)));
  } finally {
    await closeScenarios(scenarios);
  }
}
