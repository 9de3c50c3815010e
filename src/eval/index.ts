// The evaluator: it plans a run, has agents play its trials (in this process, on a server or on workers), and records
// every attempt in the run folder. It also grades saved runs again.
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
export { SCRIPTED_AGENTS, scriptedAgent } from "./agents/scripted-agents.js";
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
export {
  episodeLimits,
  integerLimit,
  type PlayLimits,
  playLimitsOf,
  playLimitsSchema,
  secondsLimit,
} from "./limits.js";
export {
  listOption,
  modelCreator,
  openScenarioChoices,
  parseOption,
  refuseUnknownOptions,
  type ScenarioChoice,
} from "./options.js";
export { prependInstructions, type RoleEndpoint, tryEndpoint } from "./planning/preflight.js";
export { selectTasks } from "./planning/select-tasks.js";
export { regradeRun } from "./regrade-run.js";
export { RegradeSource } from "./regrade-source.js";
export { newRunFolder, type RunHooks, type RunOutcome, type RunStart } from "./running/invocation.js";
export { playEpisode } from "./running/play-trial.js";
export type { RunProgress } from "./running/progress.js";
export { checkSettings, type EvalSettings, evalSettingsSchema, refuseExclusiveServers } from "./settings.js";
export { emitWarning, type Warn } from "./warnings.js";
export type { WorkerSpec } from "./workers/contract.js";
export { runEvalWorker } from "./workers/eval-worker.js";
