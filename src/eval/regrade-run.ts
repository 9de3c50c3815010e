import { realpathSync, statSync } from "node:fs";
import type { Actors } from "../actors/index.js";
import { InputError } from "../errors/index.js";
import { isScored, RunWriter, saveSources, type TrialHead } from "../runs/index.js";
import type { Scenario } from "../scenario/index.js";
import { withClaimsJudged } from "./claims.js";
import { localEnvironment } from "./environments/open.js";
import type { PlayLimits } from "./limits.js";
import type { RegradeSource } from "./regrade-source.js";
import { invoke, newRunFolder, outcomeOf, type RunHooks, type RunOutcome } from "./running/invocation.js";
import { directExecutor } from "./running/play-trial.js";
import { Progress } from "./running/progress.js";
import type { RunStop } from "./running/scheduler.js";
import type { EvalSettings } from "./settings.js";
import { emitWarning } from "./warnings.js";

/** The scenarios, judge and limits that a saved run is graded with. */
export interface Grader {
  readonly scenarios: readonly Scenario[];
  readonly actors: Actors;
  readonly limits: PlayLimits;
}

/** Grades a saved run's episodes again into a new run. `changed` counts the verdicts that differ. */
export async function regradeRun(
  source: RegradeSource,
  { scenarios, actors, limits }: Grader,
  settings: EvalSettings,
  hooks: RunHooks,
): Promise<RunOutcome & { readonly changed: number }> {
  const dir = settings.out ?? newRunFolder();
  if (statSync(dir, { throwIfNoEntry: false }) && realpathSync(dir) === realpathSync(source.dir)) {
    throw new InputError("run_exists", "regrade writes a new run. Choose another --out.", { file: dir });
  }
  const environment = localEnvironment(scenarios, actors, limits, hooks.onWarning ?? emitWarning);
  await source.check(scenarios, actors);
  await environment.checkReady();
  const manifest = withClaimsJudged(await source.newManifest(scenarios, actors), settings.judge_claims);
  const progress = new Progress(source.gradable.length, ["judge"]);
  let savedLines = 0;
  const onSaved = (head: TrialHead, scored: boolean): void => {
    savedLines++;
    progress.add(head, scored);
  };
  const writer = await RunWriter.open(dir, manifest, { resume: settings.resume, onSaved });
  let stop: RunStop | undefined;
  try {
    saveSources(dir, scenarios);
    hooks.onStart?.({ dir, tasks: new Set(source.gradable.map(({ task_uid }) => task_uid)).size, progress });
    await source.copyUngradedLines(writer, savedLines);
    const executor = directExecutor(environment, []);
    const { capacity } = environment;
    stop = await invoke({ trials: source.pending(writer), executor, writer, progress, capacity }, settings, hooks);
  } finally {
    writer.close();
  }
  const changed = source.gradable.filter((before) => {
    const now = writer.ledger.get(before)?.verdict;
    return isScored(now) && now !== before.verdict;
  });
  return { ...(await outcomeOf(dir, stop, settings)), changed: changed.length };
}
