import { type FolderScenario, familiesOf, levelsOf, tasksInScope } from "../scenario/index.js";
import { BASELINES } from "./baselines.js";
import { checkLevel, type LevelOptions, type LevelResult } from "./check-level.js";
import { levelOfUid } from "./chosen-tasks.js";
import { compareFrozen, type FrozenStatus, freeze, frozenFile } from "./frozen.js";
import { type CheckProblem, Problems } from "./problem.js";
import { sharedStateFlaw } from "./shared-state.js";
import { type FiguresByFamily, figuresByFamily } from "./task-counts.js";
import type { FuzzCounts } from "./tools/fuzz.js";

export interface CheckOptions extends LevelOptions {
  /** Default: every level that has the family, or any tasks. */
  readonly levels?: readonly number[] | undefined;
  /** Write frozen.json if nothing fails. Only for a check of every level and family. Default: false. */
  readonly freeze?: boolean | undefined;
}

/** As `check --json` prints it. */
export interface CheckReport extends FiguresByFamily {
  readonly scenario: string;
  readonly version: string;
  readonly ok: boolean;
  readonly tools: number;
  readonly seeds: number;
  readonly levels: Readonly<Record<number, FiguresByFamily>>;
  readonly random_calls: FuzzCounts;
  readonly frozen: FrozenStatus | "unknown";
  readonly problems: readonly CheckProblem[];
}

/** Throws InputError, with the choices, for a level or family that the scenario doesn't have. */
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
  const shared = options.quick ? undefined : await sharedStateFlaw(scenario);
  if (shared) problems.add({ file: scenario.parts.file }, [shared]);
  // Its tasks are proved side by side, and would fail each other.
  for (const level of shared ? [] : levels) {
    const result = await checkLevel(scenario, level, options, problems);
    if (!result) break;
    byLevel.set(level, result);
  }
  const results = [...byLevel.values()];

  const sound = (): boolean => problems.list().every(({ severity }) => severity !== "error");
  // A quick check looks for shared state only when that could be why its tasks fail.
  const lateShared = options.quick && !sound() && results.length > 0 ? await sharedStateFlaw(scenario) : undefined;
  if (lateShared) problems.add({ file: scenario.parts.file }, [lateShared]);
  const whole = levels.every((level) => byLevel.get(level)?.frozenWhole);
  const compares = whole && !options.quick && options.family === undefined && !options.tasks;
  let frozen = compares ? await compareFrozen(scenario, options.levels) : { status: "unknown" as const, flaws: [] };
  if (options.freeze && sound() && frozen.status !== "changed") {
    await freeze(scenario);
    frozen = { status: "frozen", flaws: [] };
  }
  problems.add({ file: frozenFile(scenario) }, frozen.flaws);

  const figures = (of: readonly LevelResult[]): FiguresByFamily =>
    figuresByFamily(
      of.flatMap(({ measured }) => measured),
      options.baselines ? BASELINES : [],
    );
  const randomCalls = (key: keyof FuzzCounts): number => results.reduce((sum, each) => sum + each.randomCalls[key], 0);
  return {
    scenario: scenario.name,
    version: scenario.version,
    ok: sound(),
    tools: new Set(results.flatMap(({ toolNames }) => toolNames)).size,
    seeds: !options.tasks && levels.some((level) => familiesOf(scenario, level).length > 0) ? options.seeds : 0,
    ...figures(results),
    levels: Object.fromEntries([...byLevel].map(([level, result]) => [level, figures([result])])),
    random_calls: { calls: randomCalls("calls"), accepted: randomCalls("accepted") },
    frozen: frozen.status,
    problems: problems.list(),
  };
}
