import { realpathSync, statSync } from "node:fs";
import type { Actors } from "../../actors/actors.js";
import { InputError } from "../../errors/input-error.js";
import { withClaimsJudged } from "../../eval/claims.js";
import type { Environment } from "../../eval/environments/environment.js";
import { directExecutor } from "../../eval/play-trial.js";
import { actorEndpoints, preflight } from "../../eval/preflight.js";
import { Progress } from "../../eval/progress.js";
import { Regrading } from "../../eval/regrade.js";
import type { Stop } from "../../eval/scheduler.js";
import type { EvalSettings } from "../../eval/settings.js";
import { counted } from "../../report/numbers.js";
import { isScored, type Manifest, RunWriter, type TrialHead } from "../../runs/index.js";
import { readConfig } from "../config.js";
import { actorFrom } from "../models.js";
import { savedSources, saveSources } from "../scenario-sources.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { warn } from "../warn.js";
import { localEnvironment } from "./environment.js";
import { type EvalFlags, settingsFrom } from "./flags.js";
import { conclude, newRunFolder, sit } from "./sitting.js";

export async function regrade(from: string, names: readonly string[], flags: EvalFlags): Promise<void> {
  const config = readConfig(flags.config);
  // The config's folder and cost cap are those of the run that it starts.
  const { concurrency, attempts, fail_under, judge_claims } = config.eval ?? {};
  const settings = settingsFrom(flags, { concurrency, attempts, fail_under, judge_claims });
  const source = await Regrading.read(from);
  const dir = settings.out ?? newRunFolder();
  if (statSync(dir, { throwIfNoEntry: false }) && realpathSync(dir) === realpathSync(from)) {
    throw new InputError("run_exists", "regrade writes a new run. Choose another --out.", { file: dir });
  }
  const actors: Actors = { judge: actorFrom("judge", flags, config) };
  const sources = names.length ? names : (config.scenarios ?? savedSources(from, source.manifest));
  const scenarios = await openScenarios(sources, flags);
  let stop: Stop | undefined;
  try {
    await source.check(scenarios, actors);
    await preflight(actorEndpoints(actors), warn);
    const manifest = withClaimsJudged(await source.newManifest(scenarios, actors), settings.judge_claims);
    stop = await gradeInto(dir, manifest, source, localEnvironment(scenarios, actors, config), settings);
    saveSources(dir, scenarios, sources);
  } finally {
    await closeScenarios(scenarios);
  }
  await conclude(dir, stop, settings, flags.json);
}

async function gradeInto(
  dir: string,
  manifest: Manifest,
  source: Regrading,
  environment: Environment,
  settings: EvalSettings,
): Promise<Stop | undefined> {
  const progress = new Progress(source.gradable.length, ["judge"]);
  let present = 0;
  const onSaved = (head: TrialHead, scored: boolean): void => {
    present++;
    progress.add(head, scored);
  };
  const writer = await RunWriter.open(dir, manifest, { resume: settings.resume, onSaved });
  try {
    process.stderr.write(`Grading ${counted(progress.planned - progress.scored, "episode")} again into ${dir}\n`);
    await source.copyRest(writer, present);
    const executor = directExecutor(environment, []);
    const { capacity } = environment;
    const stop = await sit({ trials: source.pending(writer), executor, writer, progress, capacity }, settings);
    const changed = source.gradable.filter((before) => {
      const now = writer.ledger.get(before)?.verdict;
      return isScored(now) && now !== before.verdict;
    });
    process.stderr.write(`${counted(changed.length, "verdict")} changed.\n`);
    return stop;
  } finally {
    writer.close();
  }
}
