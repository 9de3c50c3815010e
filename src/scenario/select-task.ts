// Finds tasks in a scenario's catalog by UID, level, family, split, index or seed.
import { asStageError, InputError, nearest, quote } from "../errors/index.js";
import type { CatalogSplit, Scenario, Task } from "./scenario.js";

/** Narrows a scenario's tasks to one level (default: 0) and, optionally, one family. */
export interface TaskScope {
  readonly level?: number | undefined;
  readonly family?: string | undefined;
}

/** Selects one task: by its UID, or by an index or a seed within a split. */
export interface TaskChoice extends TaskScope {
  readonly uid?: string | undefined;
  readonly split?: string | undefined;
  /** Takes precedence over `seed`. */
  readonly index?: number | undefined;
  readonly seed?: number | undefined;
}

export interface ChosenTask {
  readonly scenario: Scenario;
  readonly task: Task;
}

/** A scenario's name with a catalog, which may be narrowed to a level or a family. */
export type NamedCatalog = Pick<Scenario, "name" | "catalog">;

export const levelsOf = ({ catalog }: NamedCatalog): number[] => [...(catalog.levels?.keys() ?? [0])];

export const familiesOf = ({ catalog }: NamedCatalog, level = 0): readonly string[] =>
  catalog.levels?.get(level)?.families ?? [];

/**
 * Narrows a scenario to a level and, optionally, a family. If either doesn't exist, throws an InputError that lists
 * those that do.
 */
export function tasksInScope(scenario: NamedCatalog, { level = 0, family }: TaskScope): NamedCatalog {
  const { name } = scenario;
  if (!levelsOf(scenario).includes(level)) {
    throw new InputError("unknown_level", `${name} has no level ${level}. It has: ${levelsOf(scenario).join(", ")}.`);
  }
  const catalog = scenario.catalog.levels?.get(level);
  if (family === undefined) return { name, catalog: catalog ?? scenario.catalog };
  if (catalog?.families.includes(family)) return { name, catalog: catalog.ofFamily(family) };
  const choices = catalog?.families.length ? `It has: ${catalog.families.join(", ")}.` : "It has no families.";
  throw new InputError("unknown_family", `${name} has no family ${quote(family)} at level ${level}. ${choices}`);
}

/** The UIDs of a split, from index `start` up to but not including `stop`. */
export function uidsOf(
  { catalog }: NamedCatalog,
  split: CatalogSplit,
  start = 0,
  stop = catalog.size(split),
): string[] {
  return Array.from({ length: Math.max(0, stop - start) }, (_, offset) => catalog.uidAt(split, start + offset));
}

/** The splits that together hold each task once. */
export function distinctSplits({ catalog }: NamedCatalog): readonly CatalogSplit[] {
  return catalog.splits.includes("base") ? ["base"] : catalog.splits;
}

/** The UIDs of all splits that are not endless. */
export function finiteUids(scenario: NamedCatalog): string[] {
  const { catalog } = scenario;
  return distinctSplits(scenario).flatMap((split) => (catalog.endless(split) ? [] : uidsOf(scenario, split)));
}

/**
 * Resolves the name of a split. The default is `base` if there is one, and otherwise the first split. That is `train`
 * when there is one, so a trainer that names no split doesn't train on test tasks.
 */
export function resolveSplit({ name, catalog }: NamedCatalog, split: string | undefined): CatalogSplit {
  const found =
    split === undefined ? distinctSplits({ name, catalog })[0] : catalog.splits.find((each) => each === split);
  if (found) return found;
  throw new InputError(
    "unknown_split",
    `${name} has no split ${quote(split ?? "")}. It has: ${catalog.splits.join(", ")}.`,
  );
}

export function checkIndex({ name, catalog }: NamedCatalog, split: CatalogSplit, index: number): void {
  if (index >= 0 && index < catalog.size(split)) return;
  const last = catalog.size(split) - 1;
  throw new InputError("bad_index", `The ${split} split of ${name} has indexes 0 to ${last}, and not ${index}.`);
}

/**
 * Finds a task by its UID, and throws InputError if there is none. A generator's failure is thrown as a StageError of
 * the `task` stage instead, because its message is private.
 */
export function findTask(scenarios: readonly Scenario[], uid: string): ChosenTask {
  for (const scenario of scenarios) {
    try {
      const task = scenario.catalog.get(uid.normalize("NFC"));
      if (task) return { scenario, task };
    } catch (error) {
      throw asStageError("task", error);
    }
  }
  const [why] = scenarios.flatMap(({ catalog }) => catalog.whyAbsent?.(uid) ?? []);
  if (why) throw new InputError("unknown_task", `There is no task ${quote(uid)}. ${why}`);
  const near = nearest(uid, scenarios.flatMap(finiteUids));
  throw new InputError(
    "unknown_task",
    `There is no task ${quote(uid)}.${near.length ? ` Nearest: ${near.join(", ")}.` : ""}`,
  );
}

/** Selects a task. A UID is looked up in all the scenarios, while the other criteria apply only to the first. */
export function selectTask(
  scenarios: readonly Scenario[],
  { uid, split: name, index, seed = 0, ...scope }: TaskChoice,
): ChosenTask {
  if (uid !== undefined) return findTask(scenarios, uid);
  const scenario = scenarios[0] as Scenario;
  const source = tasksInScope(scenario, scope);
  const { catalog } = source;
  const split = resolveSplit(source, name);
  if (index !== undefined) checkIndex(source, split, index);
  const at = index ?? (catalog.endless(split) ? seed : seed % catalog.size(split));
  return findTask([scenario], catalog.uidAt(split, at));
}
