import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "../files/sha256.js";
import { cannotWrite, jsonFileText, replaceFile } from "../files/write-file.js";
import { readYamlAs } from "../files/yaml-file.js";
import { FROZEN_SPLITS } from "../scenario/catalog.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import type { FolderTask } from "../scenario/folder-task.js";
import { uidsOf } from "../scenario/select-task.js";
import { taskDigest } from "./digest.js";
import type { Flaw } from "./problem.js";

const frozenSchema = z.strictObject({
  version: z.int().min(1),
  splits: z.partialRecord(z.enum(FROZEN_SPLITS), z.strictObject({ tasks: z.int().min(1), sha256: z.string() })),
});

export type Frozen = z.output<typeof frozenSchema>;

/** `outdated`: the version has risen since frozen.json was written. */
export type FrozenStatus = "frozen" | "not_frozen" | "outdated" | "changed";

export const frozenFile = (scenario: FolderScenario): string => join(scenario.parts.folder, "frozen.json");

/** What frozen.json would hold now. */
export async function frozenNow(scenario: FolderScenario): Promise<Frozen> {
  const splits: Frozen["splits"] = {};
  for (const split of FROZEN_SPLITS) {
    const lines: string[] = [];
    for (const uid of uidsOf(scenario, split)) {
      const task = scenario.catalog.get(uid) as FolderTask;
      lines.push(`${uid} ${taskDigest(task, await scenario.expectationOf(task))}\n`);
    }
    if (lines.length) splits[split] = { tasks: lines.length, sha256: sha256(lines.join("")) };
  }
  return { version: scenario.parts.config.version, splits };
}

export async function compareFrozen(scenario: FolderScenario): Promise<{ status: FrozenStatus; flaws: Flaw[] }> {
  const file = frozenFile(scenario);
  if (!existsSync(file)) return { status: "not_frozen", flaws: [] };
  const [saved] = readYamlAs(file, frozenSchema);
  const { version } = scenario.parts.config;
  if (version > saved.version) {
    const message = `It holds version ${saved.version}, so nothing guards version ${version}. Run check --freeze.`;
    return { status: "outdated", flaws: [{ code: "frozen_outdated", message }] };
  }
  const now = await frozenNow(scenario);
  const changed = FROZEN_SPLITS.filter((split) => now.splits[split]?.sha256 !== saved.splits[split]?.sha256);
  if (changed.length === 0 && version === saved.version) return { status: "frozen", flaws: [] };
  const what =
    version < saved.version
      ? `The scenario's version fell from ${saved.version} to ${version}`
      : `The ${changed.join(" and ")} tasks changed since version ${version} was frozen`;
  const message = `${what}. Undo the change, or set version to ${saved.version + 1} and run check --freeze.`;
  return { status: "changed", flaws: [{ code: "frozen_changed", message }] };
}

/** Writes frozen.json whole or not at all. */
export async function freeze(scenario: FolderScenario): Promise<void> {
  const file = frozenFile(scenario);
  const draft = join(scenario.parts.folder, `.frozen-${process.pid}.json`);
  const text = jsonFileText(await frozenNow(scenario));
  try {
    replaceFile(file, text, draft);
  } catch (error) {
    throw cannotWrite(error, file);
  }
}
