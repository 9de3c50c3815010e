export type { Agent } from "./agents/agent.js";
export {
  ActionQueue,
  type AgentActions,
  type AgentEpisode,
  type AgentSpend,
  type ToolAnswer,
} from "./agents/agent-episode.js";
export { type AgentChoice, type AgentFunction, agentOfChoice, type LabelledAgent } from "./agents/function-agent.js";
export { agentModelSchema, type Instructions, readInstructions, withInstructions } from "./agents/instructions.js";
export { modelAgent } from "./agents/model-agent.js";
export type { OpenAgentUrl } from "./agents/programs/outside-agent.js";
export {
  outsideAgent,
  type ProgramConfig,
  type ProgramEntry,
  type ProgramHost,
  programSchema,
} from "./agents/programs/program-entry.js";
export { SCRIPTED, scriptedAgent } from "./agents/scripted-agents.js";
export { tryAgent } from "./agents/try-agent.js";
export { LocalEnvironment } from "./environments/local.js";
export {
  type ActorOptions,
  actorsOf,
  localEnvironment,
  needsUserModel,
  remoteEnvironment,
} from "./environments/open.js";
export { type PlanReply, planRequestSchema } from "./environments/wire.js";
export { agentsOf, type EvaluateOptions, evaluate } from "./evaluate.js";
export { episodeLimits, type PlayLimits, playLimitsOf, playLimitsSchema, secondsLimit, wholeLimit } from "./limits.js";
export {
  emitWarning,
  listOption,
  modelCreator,
  openScenarioChoices,
  parseOption,
  refuseUnknownOptions,
  type ScenarioChoice,
  type Warn,
} from "./options.js";
export { type Endpoint, tryEndpoint, withPrompt } from "./planning/preflight.js";
export { selectTasks } from "./planning/select-tasks.js";
export { regradeRun } from "./regrade-run.js";
export { Regrading } from "./regrading.js";
export { newRunFolder, type RunHooks, type RunOutcome, type RunStart } from "./running/invocation.js";
export { playEpisode } from "./running/play-trial.js";
export type { RunProgress } from "./running/progress.js";
export { checkSettings, type EvalSettings, evalSettingsSchema, refuseExclusive } from "./settings.js";
export type { WorkerRecipe } from "./workers/contract.js";
export { playForPrimary } from "./workers/play-for-primary.js";
