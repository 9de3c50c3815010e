// The entry of each process that `evaluate({ workers })` starts.
import { actorsOf, needsUserModel } from "../eval/environments/open.js";
import { agentsOf } from "../eval/evaluate.js";
import { playLimitsSchema } from "../eval/limits.js";
import { modelCreator, openScenarioChoices } from "../eval/options.js";
import { playForPrimary } from "../eval/workers/play-for-primary.js";
import { programAgents } from "./evaluate.js";
import type { PlainOptions } from "./plain-options.js";

await playForPrimary<PlainOptions>(async (options, onWarning) => {
  const { scenarios, models, user, judge, limits = {} } = options;
  const create = modelCreator(onWarning);
  const choices = [...options.agents, ...(await programAgents({ ...options, onWarning }))];
  const agents = agentsOf({ models, agents: choices }, create, onWarning);
  const actors = actorsOf(needsUserModel(agents) ? { user, judge } : { judge }, create);
  return { ...(await openScenarioChoices(scenarios)), agents, actors, limits: playLimitsSchema.parse(limits) };
});
