import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../errors/index.js";
import { MANIFEST_FILE, RunWriter, readManifest, saveSources } from "../runs/index.js";
import type { Agent } from "./agents/agent.js";
import { type AgentChoice, agentOfChoice } from "./agents/function-agent.js";
import { type AgentModelConfig, agentModelSchema, readInstructions, withInstructions } from "./agents/instructions.js";
import { modelAgent } from "./agents/model-agent.js";
import { type EnvironmentOptions, type OpenEnvironment, openEnvironment } from "./environments/open.js";
import {
  type CreateModel,
  listOption,
  type ModelChoice,
  modelCreator,
  modelOf,
  parseOption,
  refuseUnknownOptions,
} from "./options.js";
import { agentEntry, planRun } from "./planning/plan-run.js";
import { agentEndpoints, preflight } from "./planning/preflight.js";
import { describeModel, invokeOnQueue, tryQueue } from "./queue/index.js";
import { invoke, newRunFolder, outcomeOf, type RunHooks, type RunOutcome } from "./running/invocation.js";
import { pendingTrials } from "./running/pending-trials.js";
import { directExecutor } from "./running/play-trial.js";
import { Progress } from "./running/progress.js";
import type { RunStop } from "./running/scheduler.js";
import {
  checkSettings,
  DEFAULT_CONCURRENCY,
  type EvalSettings,
  evalSettingsSchema,
  refuseExclusiveServers,
} from "./settings.js";
import { emitWarning, type Warn } from "./warnings.js";
import type { WorkerSpec } from "./workers/contract.js";

/** The top-level keys of a config file and those of its `eval` section in one object, with the hooks. */
export interface EvaluateOptions extends EvalSettings, EnvironmentOptions, RunHooks {
  /** Models to play the agent, each in the built-in loop. */
  readonly models?: readonly (ModelChoice | AgentModelConfig)[] | undefined;
  readonly agents?: readonly (AgentChoice | Agent)[] | undefined;
}

const OPTION_NAMES = [
  ...Object.keys(evalSettingsSchema.shape),
  ...["scenarios", "models", "agents", "user", "judge", "limits", "admin_token"],
  ...["signal", "onStart", "onTrial", "onWarning"],
];

function agentOfModel(name: string, choice: ModelChoice | AgentModelConfig, create: CreateModel): Agent {
  if (typeof choice !== "object" || !choice || "complete" in choice) return modelAgent(modelOf(name, choice, create));
  const { instructions_file, ...config } = parseOption(name, agentModelSchema, choice);
  return withInstructions(modelAgent(create(config)), readInstructions(instructions_file));
}

export function agentsOf(
  { models, agents: choices }: Pick<EvaluateOptions, "models" | "agents">,
  create: CreateModel,
  warn: Warn,
): Agent[] {
  const agents = [
    ...listOption("models", models).map((choice, at) => agentOfModel(`models[${at}]`, choice, create)),
    ...listOption("agents", choices).map((choice, at) => agentOfChoice(`agents[${at}]`, choice, warn)),
  ];
  if (agents.length === 0) throw new InputError("no_agent", 'Say who plays, in "agents", "models" or "programs".');
  const duplicate = agents.find(({ id }, index) => agents.findIndex((other) => other.id === id) !== index);
  if (duplicate) throw new InputError("duplicate_agent", `${duplicate.id} is named twice. Give each its own label.`);
  return agents;
}

/**
 * Runs agents on tasks, and records every attempt in a run folder. It prints nothing and handles no process signals.
 * Throws `InputError` if the run can't start. A run that stops early is returned like any other. `workerSpecOf` is
 * called only for a run with several `workers`.
 */
export async function evaluate(options: EvaluateOptions, workerSpecOf?: () => WorkerSpec): Promise<RunOutcome> {
  refuseUnknownOptions(options, OPTION_NAMES);
  const { scenarios, user, judge, limits, admin_token, models, agents: choices, ...rest } = options;
  const { signal, onStart, onTrial, onWarning = emitWarning, ...given } = rest;
  const settings = checkSettings(given, "bad_option");
  const create = settings.queue ? describeModel : modelCreator(onWarning);
  const instructions = readInstructions(settings.instructions_file);
  const agents = agentsOf({ models, agents: choices }, create, onWarning).map((agent) =>
    withInstructions(agent, instructions),
  );
  const functionAgent = settings.queue && agents.find((agent) => agent.settings.function);
  if (functionAgent)
    throw new InputError("bad_option", `${functionAgent.id} is a function, which no worker has. Leave out "queue".`);
  const workerSpec = (settings.workers ?? 1) > 1 ? workerSpecOf?.() : undefined;
  if (workerSpec?.fixedListener) {
    const problem = "Each worker serves its own agent URLs, so a service can't reach them all at one port or URL.";
    throw new InputError("bad_flag", `${problem} Leave out --workers, or --agent-port and --agent-url.`);
  }
  const dir = settings.out ?? newRunFolder();
  const opened = await openEnvironment(options, { url: settings.env_url, agents, create, warn: onWarning });
  const hooks = { signal, onStart, onTrial, onWarning };
  const stop = await runInFolder(dir, opened, agents, settings, hooks, workerSpec).finally(opened.close);
  return outcomeOf(dir, stop, settings);
}

/** Makes a resumed run's models keep the choices recorded at its start, such as which API they use. */
function restoreModelSettings(agents: readonly Agent[], dir: string): void {
  for (const { id, settings } of readManifest(dir).models) {
    agents.find((agent) => agent.id === id)?.model?.adoptSettings?.(settings);
  }
}

async function runInFolder(
  dir: string,
  { environment, scenarios }: OpenEnvironment,
  agents: readonly Agent[],
  settings: EvalSettings,
  hooks: RunHooks,
  workerSpec: WorkerSpec | undefined,
): Promise<RunStop | undefined> {
  if (workerSpec) refuseExclusiveServers(scenarios);
  const { onWarning: warn = emitWarning } = hooks;
  const manifest = await planRun(environment, agents, settings, warn);
  const tasks = manifest.tasks?.length ?? 0;
  const trials = tasks * agents.length * (settings.repeat ?? 1);
  const concurrency = Math.min(settings.concurrency ?? DEFAULT_CONCURRENCY, trials);
  const tryEndpoints = async (): Promise<void> => {
    if (settings.queue) await tryQueue(settings.queue, warn);
    else if (settings.preflight !== false)
      await Promise.all([
        preflight(agentEndpoints(agents, manifest), warn, agents),
        environment.checkReady(concurrency),
      ]);
  };

  // A new run tries its endpoints before its folder is made, so that a wrong key leaves no folder behind. A resumed run
  // tries them after its folder is opened, so that a folder that refuses the run costs no tokens.
  const folderHasRun = existsSync(join(dir, MANIFEST_FILE));
  if (folderHasRun) restoreModelSettings(agents, dir);
  else await tryEndpoints();
  const progress = new Progress(trials);
  const onSaved = progress.add.bind(progress);
  const writer = await RunWriter.open(
    dir,
    { ...manifest, models: agents.map(agentEntry) },
    { resume: settings.resume, onSaved },
  );
  try {
    saveSources(dir, scenarios);
    const unfinished = progress.scored < progress.planned;
    if (folderHasRun && unfinished) await tryEndpoints();
    const { faults: rate, fault_kinds: kinds } = settings;
    const parts = { trials: pendingTrials(writer, rate ? { rate, kinds } : undefined), writer, progress };
    if (settings.queue && unfinished) return await invokeOnQueue(settings.queue, manifest, parts, settings, hooks);
    hooks.onStart?.({ dir, tasks, progress });
    const { capacity } = environment;
    if (workerSpec && unfinished) {
      const { invokeOnWorkers } = await import("./workers/on-workers.js");
      return await invokeOnWorkers({ workerSpec, manifest, agents }, { ...parts, capacity }, settings, hooks);
    }
    return await invoke({ ...parts, executor: directExecutor(environment, agents), capacity }, settings, hooks);
  } finally {
    writer.close();
  }
}
