import { resolve } from "node:path";
import { benchmarkNamed } from "../../benchmarks/index.js";
import {
  type CheckOptions,
  type CheckReport,
  checkScenario,
  chosenTasks,
  levelsToCheck,
  tasksInFile,
} from "../../check/index.js";
import { InputError, StageError } from "../../errors/index.js";
import { builtinNames, type FolderScenario, loadScenario } from "../../scenario/index.js";
import { jsonOutput, warn } from "../output.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios } from "../scenarios.js";
import { displayPath, progressLine, type ReportFlags, reportText } from "./check-report.js";
import { dependenciesOf, FileWatch } from "./watch.js";

interface CheckFlags extends Omit<CheckOptions, "levels" | "tasks" | "onProgress">, ReportFlags {
  readonly level?: readonly number[];
  readonly task?: readonly string[];
  readonly watch?: boolean;
  readonly json?: boolean;
}

/** Checks a scenario, and shows its progress on standard error. */
export async function checkWithProgress(scenario: FolderScenario, options: CheckOptions): Promise<CheckReport> {
  const { onProgress, end } = progressLine(scenario);
  return checkScenario(scenario, { ...options, onProgress }).finally(end);
}

/**
 * Loads and checks the scenarios, prints the reports, and returns whether all passed. `choose` is given the loaded
 * scenarios, and returns the names of the tasks to check, or undefined for all.
 */
async function checkOnce(
  names: readonly string[],
  flags: CheckFlags,
  choose: (scenarios: readonly FolderScenario[]) => readonly string[] | undefined,
): Promise<boolean> {
  const scenarios: FolderScenario[] = [];
  const reports: CheckReport[] = [];
  try {
    for (const name of names) scenarios.push(await loadScenario(name));
    const named = choose(scenarios);
    const chosen = named && chosenTasks(scenarios, named);
    const options = scenarios.map((_, index) => ({ ...flags, levels: flags.level, tasks: chosen?.[index] }));
    // An unknown level or family is refused before any time is spent.
    for (const [index, scenario] of scenarios.entries()) levelsToCheck(scenario, options[index] as CheckOptions);
    for (const each of options) {
      if (each.tasks?.length !== 0) {
        const report = await checkWithProgress(scenarios[0] as FolderScenario, each);
        if (!flags.json) process.stdout.write(`${reports.length ? "\n" : ""}${reportText(report, flags)}`);
        reports.push(report);
      }
      // Drop each scenario once it is checked, to free the frozen tasks that it holds in memory.
      await scenarios.shift()?.close();
    }
  } finally {
    await closeScenarios(scenarios);
  }
  if (flags.json) process.stdout.write(jsonOutput(reports));
  return reports.every(({ ok }) => ok);
}

/** Checks again after every change. If only task files have changed, it checks only the tasks in those files. */
async function watch(names: readonly string[], flags: CheckFlags): Promise<never> {
  const files = new FileWatch(names);
  // The files that have changed since the scenarios last loaded. Undefined until they have loaded once.
  let unchecked: string[] | undefined;
  for (;;) {
    await checkOnce(names, flags, (scenarios) => {
      files.include(scenarios.flatMap(dependenciesOf));
      const changed = unchecked;
      unchecked = [];
      const holdsTasks = (file: string): boolean =>
        !/\.[cm]?[jt]s$/.test(file) && scenarios.some((scenario) => tasksInFile(scenario, file).length > 0);
      return flags.task ?? (changed?.every(holdsTasks) && !flags.level && !flags.family ? changed : undefined);
    }).catch((error: unknown) => {
      if (!(error instanceof InputError || error instanceof StageError)) throw error;
      if (error instanceof InputError && error.place) files.include([resolve(error.place.file)]);
      warn(error.message);
    });
    const changing = files.nextChange();
    process.stderr.write("\nWatching for changes. Ctrl-C stops.\n");
    const changed = await changing;
    unchecked?.push(...changed);
    process.stderr.write(`\nChanged: ${changed.map(displayPath).join(", ")}\n`);
  }
}

export async function check(given: readonly string[], flags: CheckFlags): Promise<void> {
  const benchmark = preferFolders(given).find(benchmarkNamed);
  if (benchmark) {
    throw new InputError(
      "unknown_scenario",
      `check proves scenario folders, and ${benchmark} is not one. Try "afterstate doctor".`,
    );
  }
  const names = [...new Set(given.length ? given : builtinNames())];
  if (flags.watch) await watch(names, flags);
  else if (!(await checkOnce(names, flags, () => flags.task))) process.exitCode = 1;
}
