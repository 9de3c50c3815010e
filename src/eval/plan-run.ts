import { InputError } from "../errors/input-error.js";
import { quote } from "../errors/schema-problem.js";
import type { Manifest } from "../runs/index.js";
import type { Agent } from "./agents/agent.js";
import { withClaimsJudged } from "./claims.js";
import type { Environment } from "./environments/environment.js";
import type { Warn } from "./options.js";
import type { EvalSettings } from "./settings.js";
import { readTaskList } from "./task-list.js";

/** The manifest of a run. Spends nothing, and throws `InputError` for settings that no trial could be played with. */
export async function planRun(
  environment: Environment,
  agents: readonly Agent[],
  settings: EvalSettings,
  warn: Warn,
): Promise<Manifest> {
  const planned = withUserNotice(await manifestOf(environment, agents, settings), warn);
  const fix = settings.env_url ? "Start the server with --judge-model." : undefined;
  const manifest = withClaimsJudged(planned, settings.judge_claims, fix);
  if (settings.max_cost !== undefined) checkPrices(manifest);
  checkCoercion(manifest, agents);
  return manifest;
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
    const manifest = await environment.plan({ tasks, split, levels, family, tags, exclude_tags, skip_judged, limit });
    const models = agents.map(({ id, kind, settings: own }) => ({ id, kind, settings: own }));
    return { ...manifest, models, repetitions: repeat, faults: rate ? { rate, kinds } : null };
  } catch (error) {
    if (!(error instanceof InputError) || error.code !== "unknown_task") throw error;
    throw listed?.find(({ uid }) => error.problem.includes(quote(uid)))?.error(error.problem) ?? error;
  }
}

/** A benchmark has no scripted user, so without a model for that part an agent's first question ends them. */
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

/** A cap that can't see some of the spend is no cap. */
function checkPrices({ models, user_model, judge_model }: Manifest): void {
  const paid = [...models.filter(({ kind }) => kind !== "scripted"), user_model, judge_model];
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

/** A benchmark's episodes would each refuse it, and fill the run with errors. */
function checkCoercion({ scenarios }: Manifest, agents: readonly Agent[]): void {
  const agent = agents.find(({ coerceArguments }) => coerceArguments);
  const benchmark = scenarios.find(({ rules }) => rules.evaluation_only || rules.verbatim_arguments);
  if (!agent || !benchmark) return;
  const problem = `${benchmark.name} takes arguments as its original does. Leave out coerce_arguments for ${agent.id}.`;
  throw new InputError("no_coercion", problem);
}
