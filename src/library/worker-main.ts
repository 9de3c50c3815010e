// The entry of each process that `evaluate({ workers })` starts.
import {
  actorsOf,
  agentsOf,
  modelCreator,
  needsUserModel,
  openScenarioChoices,
  playLimitsSchema,
  runEvalWorker,
} from "../eval/index.js";
import { programAgents } from "./evaluate.js";
import type { PlainOptions } from "./plain-options.js";

await runEvalWorker<PlainOptions>(async (options, onWarning) => {
  const { scenarios, models, user, judge, limits = {} } = options;
  const create = modelCreator(onWarning);
  const choices = [...options.agents, ...(await programAgents({ ...options, onWarning }))];
  const agents = agentsOf({ models, agents: choices }, create, onWarning);
  const actors = actorsOf(needsUserModel(agents) ? { user, judge } : { judge }, create);
  return { ...(await openScenarioChoices(scenarios)), agents, actors, limits: playLimitsSchema.parse(limits) };
});
