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
  emitWarning,
  listOption,
  type ModelChoice,
  modelCreator,
  modelOf,
  parseOption,
  refuseUnknownOptions,
  type Warn,
} from "./options.js";
import { agentEntry, planRun } from "./planning/plan-run.js";
import { agentEndpoints, preflight } from "./planning/preflight.js";
import { describeModel, invokeOnQueue, tryQueue } from "./queue/index.js";
import { invoke, newRunFolder, outcomeOf, type RunHooks, type RunOutcome } from "./running/invocation.js";
import { pendingTrials } from "./running/pending-trials.js";
import { directExecutor } from "./running/play-trial.js";
import { Progress } from "./running/progress.js";
import type { Stop } from "./running/scheduler.js";
import {
  checkSettings,
  DEFAULT_CONCURRENCY,
  type EvalSettings,
  evalSettingsSchema,
  refuseExclusive,
} from "./settings.js";
import type { WorkerRecipe } from "./workers/contract.js";

/** The keys of a config file and of its `eval` section, side by side, and the hooks. */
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
  const twice = agents.find(({ id }, index) => agents.findIndex((other) => other.id === id) !== index);
  if (twice) throw new InputError("duplicate_agent", `${twice.id} is named twice. Give each its own label.`);
  return agents;
}

/**
 * Runs agents on tasks, and records every attempt in a run folder. It prints nothing and takes no signals of the
 * process. Throws `InputError` for what keeps a run from starting; a run that stops early is a result.
 * `recipeOf` is called only for a run with several `workers`.
 */
export async function evaluate(options: EvaluateOptions, recipeOf?: () => WorkerRecipe): Promise<RunOutcome> {
  refuseUnknownOptions(options, OPTION_NAMES);
  const { scenarios, user, judge, limits, admin_token, models, agents: choices, ...rest } = options;
  const { signal, onStart, onTrial, onWarning = emitWarning, ...given } = rest;
  const settings = checkSettings(given, "bad_option");
  const create = settings.queue ? describeModel : modelCreator(onWarning);
  const instructions = readInstructions(settings.instructions_file);
  const agents = agentsOf({ models, agents: choices }, create, onWarning).map((agent) =>
    withInstructions(agent, instructions),
  );
  const local = settings.queue && agents.find((agent) => agent.settings.function);
  if (local) throw new InputError("bad_option", `${local.id} is a function, which no worker has. Leave out "queue".`);
  const recipe = (settings.workers ?? 1) > 1 ? recipeOf?.() : undefined;
  if (recipe?.fixedListener) {
    const problem = "Each worker serves its own agent URLs, so a service can't reach them all at one port or URL.";
    throw new InputError("bad_flag", `${problem} Leave out --workers, or --agent-port and --agent-url.`);
  }
  const dir = settings.out ?? newRunFolder();
  const opened = await openEnvironment(options, { url: settings.env_url, agents, create, warn: onWarning });
  const hooks = { signal, onStart, onTrial, onWarning };
  const stop = await run(dir, opened, agents, settings, hooks, recipe).finally(opened.close);
  return outcomeOf(dir, stop, settings);
}

/** A resumed run goes on with the choices that its models' clients made at its start. */
function followRecorded(agents: readonly Agent[], dir: string): void {
  for (const { id, settings } of readManifest(dir).models) {
    agents.find((agent) => agent.id === id)?.model?.follow?.(settings);
  }
}

async function run(
  dir: string,
  { environment, scenarios }: OpenEnvironment,
  agents: readonly Agent[],
  settings: EvalSettings,
  hooks: RunHooks,
  recipe: WorkerRecipe | undefined,
): Promise<Stop | undefined> {
  if (recipe) refuseExclusive(scenarios);
  const { onWarning: warn = emitWarning } = hooks;
  const manifest = await planRun(environment, agents, settings, warn);
  const tasks = manifest.tasks?.length ?? 0;
  const trials = tasks * agents.length * (settings.repeat ?? 1);
  const atOnce = Math.min(settings.concurrency ?? DEFAULT_CONCURRENCY, trials);
  const tryEndpoints = async (): Promise<void> => {
    if (settings.queue) await tryQueue(settings.queue, warn);
    else if (settings.preflight !== false)
      await Promise.all([preflight(agentEndpoints(agents, manifest), warn, agents), environment.checkReady(atOnce)]);
  };

  // A wrong key must leave no folder behind, and a folder that refuses the run must cost no tokens.
  const begun = existsSync(join(dir, MANIFEST_FILE));
  if (begun) followRecorded(agents, dir);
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
    if (begun && unfinished) await tryEndpoints();
    const { faults: rate, fault_kinds: kinds } = settings;
    const parts = { trials: pendingTrials(writer, rate ? { rate, kinds } : undefined), writer, progress };
    if (settings.queue && unfinished) return await invokeOnQueue(settings.queue, manifest, parts, settings, hooks);
    hooks.onStart?.({ dir, tasks, progress });
    const { capacity } = environment;
    if (recipe && unfinished) {
      const { invokeOnWorkers } = await import("./workers/on-workers.js");
      return await invokeOnWorkers({ recipe, manifest, agents }, { ...parts, capacity }, settings, hooks);
    }
    return await invoke({ ...parts, executor: directExecutor(environment, agents), capacity }, settings, hooks);
  } finally {
    writer.close();
  }
}
