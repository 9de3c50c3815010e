import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { isAbsolute, join, sep } from "node:path";
import { z } from "zod";
import { InputError } from "../errors/index.js";
import { jsonFileText, readYamlAs } from "../files/index.js";
import type { Scenario } from "../scenario/index.js";
import type { Manifest } from "./manifest/manifest.js";
import { writeError } from "./run-files.js";

// This is not part of the manifest, because moving a scenario changes no result and so must not block a resume.
const SOURCES_FILE = "sources.json";

/** Notes which folders a run's scenarios came from, for `regrade`. */
export function saveSources(dir: string, scenarios: readonly Pick<Scenario, "name" | "source">[]): void {
  const folders = scenarios.flatMap(({ name, source }) => (source === undefined ? [] : [[name, source]]));
  const file = join(dir, SOURCES_FILE);
  try {
    if (folders.length > 0) writeFileSync(file, jsonFileText(Object.fromEntries(folders)));
  } catch (error) {
    throw writeError(error, file);
  }
}

/**
 * Whether `path` is a real path outside the run's folder. Loading a scenario runs its code, so a run that came from
 * elsewhere must not be able to bring its own.
 */
function isOutside(path: string, dir: string): boolean {
  const isRealPath = isAbsolute(path) && existsSync(path) && realpathSync(path) === path;
  return isRealPath && !`${path}${sep}`.startsWith(realpathSync(dir) + sep);
}

/**
 * The folder or built-in name with which to open one of a run's scenarios. Undefined when the run has no usable one.
 */
export function savedSource(dir: string, name: string, isScenarioName: (name: string) => boolean): string | undefined {
  const file = join(dir, SOURCES_FILE);
  const folders = existsSync(file) ? readYamlAs(file, z.record(z.string(), z.string()))[0] : {};
  const folder = Object.hasOwn(folders, name) ? folders[name] : undefined;
  return (folder === undefined ? isScenarioName(name) : isOutside(folder, dir)) ? (folder ?? name) : undefined;
}

/** `savedSource` for each of a run's scenarios. Throws `InputError` when one is unknown. */
export function savedSources(dir: string, manifest: Manifest, isScenarioName: (name: string) => boolean): string[] {
  return manifest.scenarios.map(({ name }) => {
    const source = savedSource(dir, name, isScenarioName);
    if (source !== undefined) return source;
    throw new InputError("unknown_scenario", `Say where the scenario "${name}" is: afterstate regrade ${dir} FOLDER.`);
  });
}
