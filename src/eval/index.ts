export {
  ActionQueue,
  type AgentActions,
  type AgentEpisode,
  type AgentSpend,
  type ToolAnswer,
} from "./agent-episode.js";
export type { Agent } from "./agents/agent.js";
export { modelAgent } from "./agents/model-agent.js";
export type { OpenAgentUrl } from "./agents/outside-agent.js";
export {
  outsideAgent,
  type ProgramConfig,
  type ProgramEntry,
  type ProgramHost,
  programSchema,
} from "./agents/program-entry.js";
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
export { type PlanReply, planRequestSchema } from "./environments/remote-plan.js";
export { agentsOf, type EvaluateOptions, evaluate } from "./evaluate.js";
export { type AgentChoice, type AgentFunction, agentOfChoice, type LabelledAgent } from "./function-agent.js";
export { agentModelSchema, type Instructions, readInstructions, withInstructions } from "./instructions.js";
export { newRunFolder, type RunHooks, type RunOutcome, type RunStart } from "./invocation.js";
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
export { playEpisode } from "./play-trial.js";
export { type Endpoint, tryEndpoint, withPrompt } from "./preflight.js";
export type { RunProgress } from "./progress.js";
export { Regrading } from "./regrade.js";
export { regradeRun } from "./regrade-run.js";
export { selectTasks } from "./select-tasks.js";
export { checkSettings, type EvalSettings, evalSettingsSchema } from "./settings.js";
export type { WorkerRecipe } from "./workers/contract.js";
export { refuseExclusive } from "./workers/exclusive.js";
export { playForPrimary } from "./workers/play-for-primary.js";
