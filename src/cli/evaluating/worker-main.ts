// The entry of each process that `eval --workers` starts.
import { needsUserModel, playLimitsOf, runEvalWorker } from "../../eval/index.js";
import { createEntryModel } from "../../models/index.js";
import { type Config, readConfigFromText } from "../config.js";
import { actorFrom, modelFactoryFor } from "../models.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { agentsFrom } from "./agents.js";
import type { EvalWorkerData } from "./eval.js";

/** The primary has read the prompts, and sends them along. */
const withoutPromptFiles = (config: Config): Config => ({
  ...config,
  eval: { ...config.eval, instructions_file: undefined },
  models: config.models?.map((entry) => ({ ...entry, instructions_file: undefined })),
});

await runEvalWorker<EvalWorkerData>(async ({ names, flags, configText }, warn) => {
  const config = withoutPromptFiles(readConfigFromText(flags.config, configText));
  const create = modelFactoryFor(names, (entry) => createEntryModel(entry, { warn }));
  const agents = agentsFrom({ ...flags, instructions: undefined }, config, create, false, warn);
  const user = needsUserModel(agents) ? actorFrom("user", flags, config, create) : undefined;
  const actors = { user, judge: actorFrom("judge", flags, config, create) };
  const scenarios = await openScenarios(names, flags, undefined, warn);
  return { scenarios, agents, actors, limits: playLimitsOf(config.limits), close: () => closeScenarios(scenarios) };
});
