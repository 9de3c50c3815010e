// Decides between a benchmark and a scenario folder that have the same name.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { benchmarkNamed } from "../benchmarks/index.js";
import { SCENARIO_FILE_NAMES } from "../scenario/index.js";

/** Whether `parent` has a scenario folder called `name` that takes precedence over the benchmark of that name. */
export function shadowsBenchmark(name: string, parent = "."): boolean {
  const benchmark = benchmarkNamed(name);
  if (!benchmark || benchmark.winsOverFolder) return false;
  return SCENARIO_FILE_NAMES.some((file) => existsSync(join(parent, name, file)));
}

/**
 * Turns each name that such a folder shadows into a path. Use it on names that the user typed, not on those from a run
 * or from another server.
 */
export function preferFolders(names: readonly string[]): string[] {
  return names.map((name) => (shadowsBenchmark(name) ? `./${name}` : name));
}
