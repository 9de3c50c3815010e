import { type FolderScenario, familiesOf, levelsOf, tasksInScope } from "../scenario/index.js";
import { BASELINES } from "./baselines.js";
import { checkLevel, type LevelOptions, type LevelResult } from "./check-level.js";
import { levelOfUid } from "./chosen-tasks.js";
import { compareFrozen, type FrozenStatus, freeze, frozenFile } from "./frozen.js";
import { type CheckProblem, Problems } from "./problem.js";
import { sharedStateFlaw } from "./shared-state.js";
import { type CountsByFamily, countByFamily } from "./task-counts.js";
import type { FuzzCounts } from "./tools/fuzz.js";

export interface CheckOptions extends LevelOptions {
  /** The levels to check. Default: every level that has tasks, or with `family` every level that has that family. */
  readonly levels?: readonly number[] | undefined;
  /** Write frozen.json if there is no error. Use it only when every level and family is checked. Default: false. */
  readonly freeze?: boolean | undefined;
}

/** One scenario's report, exactly as `check --json` prints it. */
export interface CheckReport extends CountsByFamily {
  readonly scenario: string;
  readonly version: string;
  readonly ok: boolean;
  readonly tools: number;
  readonly seeds: number;
  readonly levels: Readonly<Record<number, CountsByFamily>>;
  readonly random_calls: FuzzCounts;
  readonly frozen: FrozenStatus | "unknown";
  readonly problems: readonly CheckProblem[];
}

/** The levels that the options select. Throws InputError, listing the valid choices, for an unknown level or family. */
export function levelsToCheck(scenario: FolderScenario, { levels, family, tasks }: CheckOptions): readonly number[] {
  if (tasks) return [...new Set(tasks.map((uid) => levelOfUid(scenario, uid)))].sort();
  const all = levelsOf(scenario);
  const withFamily = all.filter((level) => family === undefined || familiesOf(scenario, level).includes(family));
  const chosen = levels ?? (withFamily.length ? withFamily : all.slice(-1));
  for (const level of chosen) tasksInScope(scenario, { level, family });
  return chosen;
}

/** Proves a scenario's tasks and tools, with no model. */
export async function checkScenario(scenario: FolderScenario, options: CheckOptions): Promise<CheckReport> {
  const problems = new Problems();
  for (const { code, message, ...place } of scenario.parts.warnings)
    problems.add(place, [{ code, message, topic: message }]);
  const levels = levelsToCheck(scenario, options);
  const byLevel = new Map<number, LevelResult>();
  if (scenario.external) options.onProgress?.({ level: 0, stage: "starting", done: 0, of: 1 });
  const sharedState = options.quick ? undefined : await sharedStateFlaw(scenario);
  if (sharedState) problems.add({ file: scenario.parts.file }, [sharedState]);
  // With shared state no level is checked, because tasks are proved concurrently and would make each other fail.
  for (const level of sharedState ? [] : levels) {
    const result = await checkLevel(scenario, level, options, problems);
    if (!result) break;
    byLevel.set(level, result);
  }
  const results = [...byLevel.values()];

  const hasNoErrors = (): boolean => problems.list().every(({ severity }) => severity !== "error");
  // To save server starts, a quick check looks for shared state only after an error, which that might explain.
  const lateSharedState =
    options.quick && !hasNoErrors() && results.length > 0 ? await sharedStateFlaw(scenario) : undefined;
  if (lateSharedState) problems.add({ file: scenario.parts.file }, [lateSharedState]);
  const frozenComplete = levels.every((level) => byLevel.get(level)?.frozenComplete);
  const shouldCompare = frozenComplete && !options.quick && options.family === undefined && !options.tasks;
  let frozen = shouldCompare
    ? await compareFrozen(scenario, options.levels)
    : { status: "unknown" as const, flaws: [] };
  if (options.freeze && hasNoErrors() && frozen.status !== "changed") {
    await freeze(scenario);
    frozen = { status: "frozen", flaws: [] };
  }
  problems.add({ file: frozenFile(scenario) }, frozen.flaws);

  const countsOf = (of: readonly LevelResult[]): CountsByFamily =>
    countByFamily(
      of.flatMap(({ measurements }) => measurements),
      options.baselines ? BASELINES : [],
    );
  const randomCalls = (key: keyof FuzzCounts): number => results.reduce((sum, each) => sum + each.randomCalls[key], 0);
  return {
    scenario: scenario.name,
    version: scenario.version,
    ok: hasNoErrors(),
    tools: new Set(results.flatMap(({ toolNames }) => toolNames)).size,
    seeds: !options.tasks && levels.some((level) => familiesOf(scenario, level).length > 0) ? options.seeds : 0,
    ...countsOf(results),
    levels: Object.fromEntries([...byLevel].map(([level, result]) => [level, countsOf([result])])),
    random_calls: { calls: randomCalls("calls"), accepted: randomCalls("accepted") },
    frozen: frozen.status,
    problems: problems.list(),
  };
}
