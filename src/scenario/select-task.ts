import { asStageError, InputError, nearest, quote } from "../errors/index.js";
import type { CatalogSplit, Scenario, Task } from "./scenario.js";

/** Which of a scenario's tasks. Default: level 0, and every family. */
export interface TaskScope {
  readonly level?: number | undefined;
  readonly family?: string | undefined;
}

export interface TaskChoice extends TaskScope {
  readonly uid?: string | undefined;
  readonly split?: string | undefined;
  /** Wins over `seed`. */
  readonly index?: number | undefined;
  readonly seed?: number | undefined;
}

export interface ChosenTask {
  readonly scenario: Scenario;
  readonly task: Task;
}

/** A scenario's name, and some of its tasks. */
export type TaskSource = Pick<Scenario, "name" | "catalog">;

export const levelsOf = ({ catalog }: TaskSource): number[] => [...(catalog.levels?.keys() ?? [0])];

export const familiesOf = ({ catalog }: TaskSource, level = 0): readonly string[] =>
  catalog.levels?.get(level)?.families ?? [];

/** The tasks of one level, and perhaps of one family. Throws InputError, with the choices, for one that is not there. */
export function tasksInScope(scenario: TaskSource, { level = 0, family }: TaskScope): TaskSource {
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

/** The UIDs of a split, from `start` up to `stop`. */
export function uidsOf({ catalog }: TaskSource, split: CatalogSplit, start = 0, stop = catalog.size(split)): string[] {
  return Array.from({ length: Math.max(0, stop - start) }, (_, offset) => catalog.uidAt(split, start + offset));
}

/** The splits that together hold each task once. */
export function distinctSplits({ catalog }: TaskSource): readonly CatalogSplit[] {
  return catalog.splits.includes("base") ? ["base"] : catalog.splits;
}

/** The UIDs of every split that has an end. */
export function finiteUids(scenario: TaskSource): string[] {
  const { catalog } = scenario;
  return distinctSplits(scenario).flatMap((split) => (catalog.endless(split) ? [] : uidsOf(scenario, split)));
}

/** The named split. With no name, `base`, or else the first: `train`, so that a bare URL never trains on test tasks. */
export function splitOf({ name, catalog }: TaskSource, split: string | undefined): CatalogSplit {
  const found =
    split === undefined ? distinctSplits({ name, catalog })[0] : catalog.splits.find((each) => each === split);
  if (found) return found;
  throw new InputError(
    "unknown_split",
    `${name} has no split ${quote(split ?? "")}. It has: ${catalog.splits.join(", ")}.`,
  );
}

export function checkIndex({ name, catalog }: TaskSource, split: CatalogSplit, index: number): void {
  if (index >= 0 && index < catalog.size(split)) return;
  const last = catalog.size(split) - 1;
  throw new InputError("bad_index", `The ${split} split of ${name} has indexes 0 to ${last}, and not ${index}.`);
}

/** Throws InputError for an unknown UID. A generator's own failure is the task stage's, since its text is private. */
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

/** A UID may name a task of any of the scenarios; a level, family, split, index or seed picks from the first. */
export function selectTask(
  scenarios: readonly Scenario[],
  { uid, split: name, index, seed = 0, ...scope }: TaskChoice,
): ChosenTask {
  if (uid !== undefined) return findTask(scenarios, uid);
  const scenario = scenarios[0] as Scenario;
  const source = tasksInScope(scenario, scope);
  const { catalog } = source;
  const split = splitOf(source, name);
  if (index !== undefined) checkIndex(source, split, index);
  const at = index ?? (catalog.endless(split) ? seed : seed % catalog.size(split));
  return findTask([scenario], catalog.uidAt(split, at));
}
