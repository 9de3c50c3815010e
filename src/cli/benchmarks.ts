// Turns the settings that each benchmark declares into flags, and opens a benchmark from those flags.
import { type Command, Option } from "commander";
import { BENCHMARKS, type Benchmark, type BenchmarkSetting, type SettingValues } from "../benchmarks/index.js";
import type { Manifest } from "../runs/index.js";
import type { Scenario } from "../scenario/index.js";
import { commaList, isSwitchedOn, wholeNumber } from "./arguments.js";

/** A command's flags, which also hold those that the benchmarks declare. */
export interface BenchmarkFlags {
  readonly config?: string | undefined;
}

type Flag = NonNullable<BenchmarkSetting["flag"]>;

const nameOf = ({ syntax }: Flag): string => new Option(syntax).attributeName();

function addFlag(command: Command, group: string, kind: BenchmarkSetting["kind"], flag: Flag): void {
  const option = new Option(flag.syntax, flag.description).helpGroup(group).env(flag.variable);
  // A variable that is set to nothing gives no value, as with the flags that take text.
  if (kind === "count") option.argParser((text) => text && wholeNumber(1)(text));
  if (kind === "list") option.argParser(commaList);
  command.addOption(option).hook("preAction", () => {
    const name = nameOf(flag);
    const source = command.getOptionValueSource(name);
    if (kind === "switch" && source === "env")
      command.setOptionValueWithSource(name, isSwitchedOn(flag.variable), "env");
    const preferred = flag.preferredVariable && process.env[flag.preferredVariable];
    if (preferred && source !== "cli") command.setOptionValueWithSource(name, preferred, "env");
  });
}

/** Adds the flags that say where each benchmark is installed and what of it to run. */
export function addBenchmarkOptions(command: Command, benchmarks = BENCHMARKS): Command {
  for (const { name, title, settings, config } of benchmarks) {
    for (const { kind, flag } of Object.values(settings)) if (flag) addFlag(command, `${title}:`, kind, flag);
    command.hook("preAction", () => {
      const file = config && process.env[config.variable];
      // This config names paid models, so it applies only when the command names this benchmark.
      if (file && command.args.includes(name) && !command.getOptionValue("config")) {
        command.setOptionValueWithSource("config", file, "env");
      }
    });
  }
  return command;
}

/** A benchmark's settings. Flags and their environment variables override the config file. */
export async function benchmarkSettingsOf(benchmark: Benchmark, flags: BenchmarkFlags): Promise<SettingValues> {
  const { benchmarks } = (await import("./config.js")).readConfig(flags.config);
  const given = Object.entries(benchmark.settings).flatMap(([key, { flag }]) => {
    const value = flag && (flags as SettingValues)[nameOf(flag)];
    return value && String(value) ? [[key, value]] : [];
  });
  return { ...benchmarks?.[benchmark.name], ...Object.fromEntries(given) };
}

/** Opens a benchmark as a scenario. `run` is a run that is being graded again, whose settings are then the defaults. */
export async function openBenchmarkFrom(
  benchmark: Benchmark,
  flags: BenchmarkFlags,
  run?: Manifest,
): Promise<Scenario> {
  const { provenance = {} } = run?.scenarios.find(({ name }) => name === benchmark.name) ?? {};
  const recorded = (await import("../benchmarks/settings.js")).recordedSettings(benchmark, provenance);
  return benchmark.open({ ...recorded, ...(await benchmarkSettingsOf(benchmark, flags)) }, flags.config);
}
