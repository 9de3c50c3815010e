import { existsSync } from "node:fs";
import { BENCHMARKS, benchmarkNamed } from "../benchmarks/index.js";
import { InputError } from "../errors/index.js";
import type { Manifest } from "../runs/index.js";
import { builtinNames, FolderScenario, loadScenario, type Scenario } from "../scenario/index.js";
import { type BenchmarkFlags, openBenchmarkFrom } from "./benchmarks.js";
import { warn } from "./output.js";

export async function closeScenarios(scenarios: readonly Scenario[]): Promise<void> {
  await Promise.all(scenarios.map((scenario) => scenario.close()));
}

/** Loads a built-in scenario or a folder. The loader knows nothing of benchmarks, so its error gets their names here. */
async function loadFolder(name: string): Promise<Scenario> {
  try {
    return await loadScenario(name);
  } catch (error) {
    if (!(error instanceof InputError) || error.code !== "unknown_scenario" || existsSync(name)) throw error;
    const benchmarks = BENCHMARKS.map((benchmark) => benchmark.name).join(", ");
    throw new InputError(error.code, `${error.message} The benchmarks are: ${benchmarks}.`);
  }
}

/** Opens the scenarios that a command's arguments name, or every built-in one when they name none. */
export async function openScenarios(
  names: readonly string[],
  flags: BenchmarkFlags = {},
  run?: Manifest,
  onWarning = warn,
): Promise<Scenario[]> {
  const scenarios: Scenario[] = [];
  try {
    for (const name of new Set(names.length ? names : builtinNames())) {
      const benchmark = benchmarkNamed(name);
      const scenario = await (benchmark ? openBenchmarkFrom(benchmark, flags, run) : loadFolder(name));
      for (const { file, line, message } of scenario instanceof FolderScenario ? scenario.parts.warnings : []) {
        onWarning(`${file}${line ? `:${line}` : ""}: ${message}`);
      }
      if (scenarios.push(scenario) - 1 !== scenarios.findIndex((each) => each.name === scenario.name)) {
        throw new InputError("duplicate_scenario", `Two scenarios are named "${scenario.name}". Rename one.`, {
          file: name,
        });
      }
    }
    return scenarios;
  } catch (error) {
    await closeScenarios(scenarios);
    throw error;
  }
}
