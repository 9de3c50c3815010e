// Resolves the arguments of `check --task` to task UIDs.
import { resolve } from "node:path";
import { InputError } from "../errors/index.js";
import { type FolderScenario, type FolderTask, findTask, SPLITS } from "../scenario/index.js";

/** The level that a generated task's UID names, as in `l3-test-000`. Any other task is at level 0. */
export function levelOfUid({ name, parts }: FolderScenario, uid: string): number {
  const level = Number(/^:l([1-9])-(train|validation|test)-\d+$/.exec(uid.slice(name.length))?.[1]);
  return parts.catalog.levels.has(level) ? level : 0;
}

/** The tasks that are defined in a file. */
export function tasksInFile({ parts: { catalog } }: FolderScenario, file: string): FolderTask[] {
  const written = SPLITS.flatMap((split) => catalog.writtenUids(split)).map((uid) => catalog.get(uid) as FolderTask);
  return written.filter((task) => resolve(task.file) === resolve(file));
}

function resolveTaskName(scenario: FolderScenario, name: string): string[] {
  const uid = (name.startsWith(`${scenario.name}:`) ? name : `${scenario.name}:${name}`).normalize("NFC");
  try {
    if (scenario.catalog.get(uid)) return [uid];
  } catch (error) {
    // The task exists but its generator fails. The check will report that.
    if (error instanceof InputError) return [uid];
    throw error;
  }
  const files = [name, resolve(scenario.parts.folder, name)];
  return files.flatMap((file) => tasksInFile(scenario, file)).map((task) => task.uid);
}

/** For each scenario, the UIDs that the names stand for. A name is a UID, an id or a file of tasks. */
export function chosenTasks(scenarios: readonly FolderScenario[], names: readonly string[]): string[][] {
  const byName = names.map((name) => {
    const found = scenarios.map((scenario) => resolveTaskName(scenario, name));
    // findTask is called only for its error, which suggests the nearest UIDs.
    if (found.flat().length === 0) findTask(scenarios, name.includes(":") ? name : `${scenarios[0]?.name}:${name}`);
    return found;
  });
  return scenarios.map((_, index) => [...new Set(byName.flatMap((found) => found[index] ?? []))]);
}
