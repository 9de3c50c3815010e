import type { Actors } from "../../actors/index.js";
import { InputError, quote } from "../../errors/index.js";
import { createManifest, type Manifest } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { Agent } from "../agents/agent.js";
import { withClaimsJudged } from "../claims.js";
import type { Environment } from "../environments/environment.js";
import { episodeLimits, type PlayLimits } from "../limits.js";
import type { EvalSettings } from "../settings.js";
import type { Warn } from "../warnings.js";
import { readTaskList } from "./task-list.js";

/**
 * Builds a run's manifest without calling any model. Throws `InputError` for settings that no trial could be played
 * with.
 */
export async function planRun(
  environment: Environment,
  agents: readonly Agent[],
  settings: EvalSettings,
  warn: Warn,
): Promise<Manifest> {
  const planned = withUserNotice(await manifestOf(environment, agents, settings), warn);
  const fix = settings.env_url ? "Start the server with --judge-model." : undefined;
  const manifest = withClaimsJudged(withPromptNotice(planned), settings.judge_claims, fix);
  if (settings.max_cost !== undefined) checkPrices(manifest);
  checkCoercion(manifest, agents);
  return manifest;
}

/**
 * An agent's entry in the manifest. It has the model's current settings, since the preflight may switch it to another
 * API.
 */
export function agentEntry({ id, kind, settings, model, instructions }: Agent): Manifest["models"][number] {
  return { id, kind, settings: model?.settings ?? settings, ...(instructions && { instructions: instructions.text }) };
}

/** What a queue worker or a worker process plays trials with. */
export interface WorkerResources {
  readonly scenarios: readonly Scenario[];
  readonly agents: readonly Agent[];
  readonly actors: Actors;
  readonly limits: PlayLimits;
}

/** A manifest without tasks that describes a worker, so that it can be compared with a run's. */
export function workerManifest({ scenarios, agents, actors, limits }: WorkerResources): Promise<Manifest> {
  const models = agents.map(agentEntry);
  return createManifest({ scenarios, actors, limits: episodeLimits(limits), models, tasks: [], repetitions: 1 });
}

async function manifestOf(
  environment: Environment,
  agents: readonly Agent[],
  settings: EvalSettings,
): Promise<Manifest> {
  const {
    split,
    levels,
    family,
    tags,
    exclude_tags,
    skip_judged,
    limit,
    repeat = 1,
    faults: rate,
    fault_kinds: kinds,
  } = settings;
  const listed = settings.task_list === undefined ? undefined : readTaskList(settings.task_list);
  const tasks = listed ? [...(settings.tasks ?? []), ...listed.map(({ uid }) => uid)] : settings.tasks;
  try {
    const selection = { tasks, split, levels, family, tags, exclude_tags, skip_judged, limit };
    const manifest = await environment.plan(
      selection,
      agents.flatMap(({ instructions }) => instructions?.file ?? []),
    );
    return { ...manifest, models: agents.map(agentEntry), repetitions: repeat, faults: rate ? { rate, kinds } : null };
  } catch (error) {
    if (!(error instanceof InputError) || error.code !== "unknown_task") throw error;
    throw listed?.find(({ uid }) => error.problem.includes(quote(uid)))?.error(error.problem) ?? error;
  }
}

/**
 * Adds a notice for each benchmark that lacks a user model. Benchmarks have no scripted user, so the agent's first
 * question would end the episode.
 */
function withUserNotice(manifest: Manifest, warn: Warn): Manifest {
  const { user_model, models, scenarios, notices } = manifest;
  const talks = models.some(({ kind }) => kind !== "scripted");
  if (user_model || !talks) return manifest;
  const added = scenarios
    .filter(({ rules }) => rules.needs_user_model)
    .map(
      ({ name }) => `${name}: no model plays the user (--user-model), so the scores compare with no published ones.`,
    );
  for (const notice of added) warn(notice);
  return { ...manifest, notices: [...notices, ...added] };
}

/**
 * Marks each benchmark as not canonical if an agent has its own prompt, since published scores use the benchmark's
 * alone.
 */
function withPromptNotice(manifest: Manifest): Manifest {
  const ids = manifest.models.flatMap(({ id, instructions }) => (instructions ? id : []));
  const benchmarks = manifest.scenarios.filter(({ provenance }) => ids.length && provenance.canonical !== undefined);
  const notices = benchmarks.map(
    ({ name }) => `${name}: the prompt of ${ids.join(", ")} is not the original one alone.`,
  );
  const scenarios = manifest.scenarios.map((each) =>
    benchmarks.includes(each) ? { ...each, provenance: { ...each.provenance, canonical: false } } : each,
  );
  return { ...manifest, scenarios, notices: [...manifest.notices, ...notices] };
}

/** Throws `InputError` if a model has no price, since `--max-cost` could not count what it spends. */
function checkPrices({ models, user_model, judge_model }: Manifest): void {
  // A function reports its own cost, and the run stops at the first trial in which it doesn't.
  const paid = [
    ...models.filter(({ kind, settings }) => kind !== "scripted" && !settings.function),
    user_model,
    judge_model,
  ];
  // OpenRouter says in each reply what it charged.
  const unpriced = paid.find(
    (role) => role && !role.settings.prices && !`${role.settings.model}`.startsWith("openrouter/"),
  );
  if (!unpriced) return;
  if (!unpriced.settings.model) {
    throw new InputError("no_price", `--max-cost can't see what ${unpriced.id} spends. Give --agent-model.`);
  }
  throw new InputError("no_price", `--max-cost needs a price for ${unpriced.id}. Give it "prices" in a --config file.`);
}

/** Refuses `coerce_arguments` on a benchmark before the run starts. Otherwise every episode would end in that error. */
function checkCoercion({ scenarios }: Manifest, agents: readonly Agent[]): void {
  const agent = agents.find(({ coerceArguments }) => coerceArguments);
  const benchmark = scenarios.find(({ rules }) => rules.evaluation_only || rules.verbatim_arguments);
  if (!agent || !benchmark) return;
  const problem = `${benchmark.name} takes arguments as its original does. Leave out coerce_arguments for ${agent.id}.`;
  throw new InputError("no_coercion", problem);
}
