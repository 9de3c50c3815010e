import { existsSync } from "node:fs";
import { join } from "node:path";
import { benchmarkNamed } from "../benchmarks/index.js";
import { SCENARIO_FILE_NAMES } from "../scenario/index.js";

/** Whether `name` is a benchmark's, and yet stands for the scenario folder of that name in `parent`. */
export function hidesBenchmark(name: string, parent = "."): boolean {
  const benchmark = benchmarkNamed(name);
  if (!benchmark || benchmark.winsOverFolder) return false;
  return SCENARIO_FILE_NAMES.some((file) => existsSync(join(parent, name, file)));
}

/** The names that a user typed, with each such folder as a path. Not for those of a run or of another server. */
export function preferFolders(names: readonly string[]): string[] {
  return names.map((name) => (hidesBenchmark(name) ? `./${name}` : name));
}
