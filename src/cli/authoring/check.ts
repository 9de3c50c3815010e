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
import { nearPath, progressLine, type ReportFlags, reportText } from "./check-report.js";
import { FileWatch, filesBeyond } from "./watch.js";

interface CheckFlags extends Omit<CheckOptions, "levels" | "tasks" | "onProgress">, ReportFlags {
  readonly level?: readonly number[];
  readonly task?: readonly string[];
  readonly watch?: boolean;
  readonly json?: boolean;
}

/** Checks a scenario while it shows how far it is. */
export async function checkShowing(scenario: FolderScenario, options: CheckOptions): Promise<CheckReport> {
  const { onProgress, end } = progressLine(scenario);
  return checkScenario(scenario, { ...options, onProgress }).finally(end);
}

/** Checks and prints. `choose` sees the loaded scenarios, and names the tasks to check in the place of all. */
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
        const report = await checkShowing(scenarios[0] as FolderScenario, each);
        if (!flags.json) process.stdout.write(`${reports.length ? "\n" : ""}${reportText(report, flags)}`);
        reports.push(report);
      }
      // Each is let go once it is checked, with the frozen tasks that it holds.
      await scenarios.shift()?.close();
    }
  } finally {
    await closeScenarios(scenarios);
  }
  if (flags.json) process.stdout.write(jsonOutput(reports));
  return reports.every(({ ok }) => ok);
}

/** Checks again at each change: only their tasks when nothing but files of tasks has changed. */
async function watch(names: readonly string[], flags: CheckFlags): Promise<never> {
  const files = new FileWatch(names);
  // Since the last check that could load them. Undefined until there has been one.
  let unchecked: string[] | undefined;
  for (;;) {
    await checkOnce(names, flags, (scenarios) => {
      files.include(scenarios.flatMap(filesBeyond));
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
    process.stderr.write(`\nChanged: ${changed.map(nearPath).join(", ")}\n`);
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
