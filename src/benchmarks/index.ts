// The public benchmarks that afterstate can run. Each is opened as a `Scenario` whose tools, simulated user and grading
// are the benchmark's own code, called in the operator's installation through the Python bridge.
import { InputError } from "../errors/index.js";
import type { Scenario } from "../scenario/index.js";
import type { Benchmark, SettingValues } from "./benchmark.js";
import { tau2 } from "./tau2/index.js";
import { thinkingBox } from "./thinkingbox/index.js";

export type { Benchmark, BenchmarkSetting, SettingValues } from "./benchmark.js";
export { pathKeys, sectionSchema } from "./settings.js";

export const BENCHMARKS: readonly Benchmark[] = [thinkingBox, tau2];

export function benchmarkNamed(name: string): Benchmark | undefined {
  return BENCHMARKS.find((benchmark) => benchmark.name === name);
}

/** Loads a benchmark from your installation of it. `settings` are those of its config section. The caller closes it. */
export async function loadBenchmark(name: string, settings: SettingValues): Promise<Scenario> {
  const benchmark = benchmarkNamed(name);
  if (!benchmark) {
    const known = BENCHMARKS.map((each) => each.name).join(", ");
    throw new InputError("unknown_scenario", `There is no benchmark ${JSON.stringify(name)}. There are: ${known}.`);
  }
  const [{ sectionSchema }, { parseOption }] = await Promise.all([
    import("./settings.js"),
    import("../eval/options.js"),
  ]);
  return benchmark.open(parseOption("settings", sectionSchema(benchmark), settings ?? {}));
}
