import { playLimitsOf, RegradeSource, regradeRun } from "../../eval/index.js";
import { formatCount } from "../../report/index.js";
import { savedSources } from "../../runs/index.js";
import { isScenarioName, readConfig } from "../config.js";
import { actorFrom, modelFactoryFor } from "../models.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { type EvalFlags, settingsFrom } from "./flags.js";
import { printOutcome, runInTerminal } from "./terminal.js";

export async function regrade(from: string, names: readonly string[], flags: EvalFlags): Promise<void> {
  const config = readConfig(flags.config);
  // The config's other settings, such as its folder and cost cap, belong to the original run and are not used here.
  const { concurrency, attempts, fail_under, judge_claims } = config.eval ?? {};
  const settings = settingsFrom(flags, { concurrency, attempts, fail_under, judge_claims });
  const source = await RegradeSource.read(from);
  const sources = names.length
    ? preferFolders(names)
    : (config.scenarios ?? savedSources(from, source.manifest, isScenarioName));
  const actors = { judge: actorFrom("judge", flags, config, modelFactoryFor(sources)) };
  const scenarios = await openScenarios(sources, flags, source.manifest);
  const outcome = await runInTerminal(
    ({ dir }, left) => `Grading ${formatCount(left, "episode")} again into ${dir}`,
    (hooks) => regradeRun(source, { scenarios, actors, limits: playLimitsOf(config.limits) }, settings, hooks),
  ).finally(() => closeScenarios(scenarios));
  process.stderr.write(`${formatCount(outcome.changed, "verdict")} changed.\n`);
  await printOutcome(outcome, settings, flags.json);
}
