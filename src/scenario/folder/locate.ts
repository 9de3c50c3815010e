// Resolves the name of a built-in scenario, or a path, to its scenario file.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { didYouMean, InputError } from "../../errors/index.js";
import { packagePath } from "../../package/index.js";

const DEFAULT_SCENARIO = "travel";
export const SCENARIO_FILE_NAMES = ["scenario.yaml", "scenario.yml", "scenario.json"];

/** The names of the built-in scenarios, with the default one first. */
export function builtinNames(): string[] {
  const names = readdirSync(packagePath("scenarios")).filter((name) =>
    existsSync(packagePath("scenarios", name, "scenario.yaml")),
  );
  return names.sort().sort((a, b) => +(b === DEFAULT_SCENARIO) - +(a === DEFAULT_SCENARIO));
}

/**
 * Finds the scenario file, given a built-in name, a folder or the file's own path. A built-in name takes precedence, so
 * a folder of the same name has to be written as `./travel`.
 */
export function scenarioFileOf(nameOrFolder: string): string {
  const builtins = builtinNames();
  if (builtins.includes(nameOrFolder)) return packagePath("scenarios", nameOrFolder, "scenario.yaml");
  if (!existsSync(nameOrFolder)) {
    const problem = `"${nameOrFolder}" is neither a folder nor a built-in scenario.${didYouMean(nameOrFolder, builtins)}`;
    throw new InputError("unknown_scenario", problem);
  }
  if (statSync(nameOrFolder).isFile()) return nameOrFolder;
  const [file, second] = SCENARIO_FILE_NAMES.map((name) => join(nameOrFolder, name)).filter((each) => existsSync(each));
  if (second) throw new InputError("bad_file", `${file} is there too. Keep one of them.`, { file: second });
  if (file) return file;
  const problem = 'This folder has no scenario.yaml. "afterstate init" writes one.';
  throw new InputError("unknown_scenario", problem, { file: dirname(join(nameOrFolder, "scenario.yaml")) });
}

/** The inverse of `scenarioFileOf`: the real path that resolves to this file. Undefined for a built-in scenario. */
export function sourceOf(file: string): string | undefined {
  if (!SCENARIO_FILE_NAMES.includes(basename(file))) return realpathSync(file);
  const folder = realpathSync(dirname(file));
  return dirname(folder) === realpathSync(packagePath("scenarios")) ? undefined : folder;
}
