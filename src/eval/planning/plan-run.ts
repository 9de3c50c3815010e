import { InputError, quote } from "../../errors/index.js";
import type { Manifest } from "../../runs/index.js";
import type { Agent } from "../agents/agent.js";
import { withClaimsJudged } from "../claims.js";
import type { Environment } from "../environments/environment.js";
import type { Warn } from "../options.js";
import type { EvalSettings } from "../settings.js";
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
  const manifest = withClaimsJudged(withPromptNotice(planned), settings.judge_claims, fix);
  if (settings.max_cost !== undefined) checkPrices(manifest);
  checkCoercion(manifest, agents);
  return manifest;
}

/** An agent as a manifest lists it. A model's settings are those of now: the preflight may move it to another API. */
export function agentEntry({ id, kind, settings, model, instructions }: Agent): Manifest["models"][number] {
  return { id, kind, settings: model?.settings ?? settings, ...(instructions && { instructions: instructions.text }) };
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

/** A published score is one with the benchmark's own prompt. */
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

/** A cap that can't see some of the spend is no cap. */
function checkPrices({ models, user_model, judge_model }: Manifest): void {
  // A function reports its own spend, and the run stops at the first trial in which it doesn't.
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

/** A benchmark's episodes would each refuse it, and fill the run with errors. */
function checkCoercion({ scenarios }: Manifest, agents: readonly Agent[]): void {
  const agent = agents.find(({ coerceArguments }) => coerceArguments);
  const benchmark = scenarios.find(({ rules }) => rules.evaluation_only || rules.verbatim_arguments);
  if (!agent || !benchmark) return;
  const problem = `${benchmark.name} takes arguments as its original does. Leave out coerce_arguments for ${agent.id}.`;
  throw new InputError("no_coercion", problem);
}
