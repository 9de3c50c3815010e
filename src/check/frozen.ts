// Writes frozen.json, which holds the hashes of the validation and test splits, and compares a scenario with it.
import { join } from "node:path";
import { cannotWrite, jsonFileText, replaceFile, sha256 } from "../files/index.js";
import {
  type FolderScenario,
  type FolderTask,
  FROZEN_SPLITS,
  type FrozenFile,
  frozenFilePath,
  levelsOf,
  readFrozen,
  requestHash,
  tasksInScope,
  uidsOf,
} from "../scenario/index.js";
import { taskDigest } from "./digest.js";
import type { Flaw } from "./problem.js";

/**
 * How a scenario compares with its frozen.json. `outdated` means that the version has risen, or a level has been added,
 * since the file was written.
 */
export type FrozenStatus = "frozen" | "not_frozen" | "outdated" | "changed";

export const frozenFile = (scenario: FolderScenario): string => frozenFilePath(scenario.parts.folder);

function frozenTasks(scenario: FolderScenario, level: number, split: (typeof FROZEN_SPLITS)[number]): FolderTask[] {
  return uidsOf(tasksInScope(scenario, { level }), split).map((uid) => scenario.catalog.get(uid) as FolderTask);
}

async function hashSplits(scenario: FolderScenario, level: number): Promise<FrozenFile["splits"]> {
  const splits: FrozenFile["splits"] = {};
  for (const split of FROZEN_SPLITS) {
    const lines: string[] = [];
    for (const task of frozenTasks(scenario, level, split)) {
      lines.push(`${task.uid} ${taskDigest(task, await scenario.expectationOf(task))}\n`);
    }
    if (lines.length) splits[split] = { tasks: lines.length, sha256: sha256(lines.join("")) };
  }
  return splits;
}

function hashRequests(scenario: FolderScenario): string | undefined {
  const generated = FROZEN_SPLITS.flatMap((split) => frozenTasks(scenario, 0, split)).filter(({ family }) => family);
  return generated.map(({ request }) => requestHash(request)).join(" ") || undefined;
}

/** Computes the content of frozen.json from the scenario as it is, for level 0 and the chosen levels. */
export async function computeFrozenFile(scenario: FolderScenario, chosen = levelsOf(scenario)): Promise<FrozenFile> {
  const levels: FrozenFile["levels"] = {};
  const draws: FrozenFile["draws"] = {};
  for (const level of chosen.filter((each) => each > 0)) {
    levels[level] = await hashSplits(scenario, level);
    const tasks = FROZEN_SPLITS.flatMap((split) => frozenTasks(scenario, level, split));
    if (tasks.length) draws[level] = tasks.map(({ draw }) => draw).join(" ");
  }
  return {
    version: scenario.parts.config.version,
    splits: await hashSplits(scenario, 0),
    levels: Object.keys(levels).length ? levels : undefined,
    requests: hashRequests(scenario),
    draws: Object.keys(draws).length ? draws : undefined,
  };
}

/** Compares level 0 and the chosen levels with frozen.json. Default: every level that the scenario or the file has. */
export async function compareFrozen(
  scenario: FolderScenario,
  chosen?: readonly number[],
): Promise<{ status: FrozenStatus; flaws: Flaw[] }> {
  const saved = readFrozen(scenario.parts.folder);
  if (!saved) return { status: "not_frozen", flaws: [] };
  const { version } = scenario.parts.config;
  const outdated = (what: string): { status: FrozenStatus; flaws: Flaw[] } => {
    return { status: "outdated", flaws: [{ code: "frozen_outdated", message: `${what}. Run check --freeze.` }] };
  };
  if (version > saved.version)
    return outdated(`It holds version ${saved.version}, so nothing guards version ${version}`);

  const savedLevels = Object.keys(saved.levels ?? {})
    .map(Number)
    .filter((level) => chosen?.includes(level) ?? true);
  const current = await computeFrozenFile(
    scenario,
    levelsOf(scenario).filter((level) => savedLevels.includes(level)),
  );
  const changed = [0, ...savedLevels].flatMap((level) => {
    const [before, after] = [saved, current].map((frozen) => (level ? frozen.levels?.[level] : frozen.splits));
    const splits = FROZEN_SPLITS.filter((split) => before?.[split]?.sha256 !== after?.[split]?.sha256);
    return splits.map((split) => (level ? `level ${level} ${split}` : split));
  });
  if (changed.length === 0 && version === saved.version) {
    if (saved.requests !== undefined && saved.requests !== current.requests) {
      return {
        status: "changed",
        flaws: [
          {
            code: "frozen_changed",
            message: 'Its "requests" are not those of the frozen tasks. Remove that key, and run check --freeze.',
          },
        ],
      };
    }
    const unguarded = (chosen ?? levelsOf(scenario)).filter((level) => level > 0 && !savedLevels.includes(level));
    return unguarded.length
      ? outdated(`Nothing guards level ${unguarded.join(", ")}`)
      : { status: "frozen", flaws: [] };
  }
  const what =
    version < saved.version
      ? `The scenario's version fell from ${saved.version} to ${version}`
      : `The ${changed.join(" and ")} tasks changed since version ${version} was frozen`;
  const message = `${what}. Undo the change, or set version to ${saved.version + 1} and run check --freeze.`;
  return { status: "changed", flaws: [{ code: "frozen_changed", message }] };
}

/** Writes frozen.json atomically. */
export async function freeze(scenario: FolderScenario): Promise<void> {
  const file = frozenFile(scenario);
  const temporaryFile = join(scenario.parts.folder, `.frozen-${process.pid}.json`);
  const text = jsonFileText(await computeFrozenFile(scenario));
  try {
    replaceFile(file, text, temporaryFile);
  } catch (error) {
    throw cannotWrite(error, file);
  }
}
