import { existsSync } from "node:fs";
import { join } from "node:path";
import { THINKINGBOX } from "../../benchmarks/thinkingbox/options.js";
import { InputError } from "../../errors/input-error.js";
import { quote } from "../../errors/schema-problem.js";
import type { Agent } from "../../eval/agents/agent.js";
import { withClaimsJudged } from "../../eval/claims.js";
import type { Environment } from "../../eval/environments/environment.js";
import { pendingTrials } from "../../eval/pending-trials.js";
import { directExecutor } from "../../eval/play-trial.js";
import { agentEndpoints, preflight } from "../../eval/preflight.js";
import { Progress } from "../../eval/progress.js";
import type { Stop } from "../../eval/scheduler.js";
import type { EvalSettings } from "../../eval/settings.js";
import { readTaskList } from "../../eval/task-list.js";
import { counted } from "../../report/numbers.js";
import { MANIFEST_FILE, type Manifest, RunWriter, readManifest } from "../../runs/index.js";
import { readConfig } from "../config.js";
import { modelFrom } from "../models.js";
import { saveSources } from "../scenario-sources.js";
import { warn } from "../warn.js";
import { agentsFrom } from "./agents.js";
import { openVenue, type Venue } from "./environment.js";
import { type EvalFlags, settingsFrom } from "./flags.js";
import { describeModel, sitOnQueue, tryQueue } from "./on-queue.js";
import { conclude, newRunFolder, sit } from "./sitting.js";

export async function evaluate(names: readonly string[], flags: EvalFlags): Promise<void> {
  const config = readConfig(flags.config);
  const settings = settingsFrom(flags, config.eval);
  const create = settings.queue ? describeModel : modelFrom;
  const agents = agentsFrom(flags, config, create);
  const dir = settings.out ?? newRunFolder();
  const given = names.length ? names : (config.scenarios ?? []);
  const venue = await openVenue(given, agents, settings, flags, config, create);
  const stop = await run(dir, venue, agents, settings).finally(venue.close);
  await conclude(dir, stop, settings, flags.json);
}

async function planRun(environment: Environment, agents: readonly Agent[], settings: EvalSettings): Promise<Manifest> {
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
    return withUserNotice({ ...manifest, models, repetitions: repeat, faults: rate ? { rate, kinds } : null });
  } catch (error) {
    if (!(error instanceof InputError) || error.code !== "unknown_task") throw error;
    throw listed?.find(({ uid }) => error.problem.includes(quote(uid)))?.error(error.problem) ?? error;
  }
}

/** ThinkingBox tasks have no scripted user, so without a model for that part an agent's first question ends them. */
function withUserNotice(manifest: Manifest): Manifest {
  const { user_model, models, scenarios, notices } = manifest;
  const talks = models.some(({ kind }) => kind !== "scripted");
  if (user_model || !talks || !scenarios.some(({ name }) => name === THINKINGBOX)) return manifest;
  const notice = `${THINKINGBOX}: no model plays the user (--user-model), so the scores compare with no published ones.`;
  warn(notice);
  return { ...manifest, notices: [...notices, notice] };
}

/** A cap that can't see some of the spend is no cap. */
function checkPrices({ models, user_model, judge_model }: Manifest): void {
  const paid = [...models.filter(({ kind }) => kind !== "scripted"), user_model, judge_model];
  // OpenRouter says in each reply what it charged.
  const unpriced = paid.find(
    (role) => role && !role.settings.prices && !`${role.settings.model}`.startsWith("openrouter/"),
  );
  if (!unpriced) return;
  throw new InputError("no_price", `--max-cost needs a price for ${unpriced.id}. Give it "prices" in a --config file.`);
}

/** A benchmark's episodes would each refuse it, and fill the run with errors. */
function checkCoercion({ scenarios }: Manifest, agents: readonly Agent[]): void {
  const agent = agents.find(({ coerceArguments }) => coerceArguments);
  const benchmark = scenarios.find(({ rules }) => rules.evaluation_only);
  if (!agent || !benchmark) return;
  const problem = `${benchmark.name} takes arguments as its original does. Leave out coerce_arguments for ${agent.id}.`;
  throw new InputError("no_coercion", problem);
}

/** A resumed run goes on with the choices that its models' clients made at its start. */
function followRecorded(agents: readonly Agent[], dir: string): void {
  for (const { id, settings } of readManifest(dir).models) {
    agents.find((agent) => agent.id === id)?.model?.follow?.(settings);
  }
}

/** The preflight may have moved a model to another API since the run was planned. */
function withCurrentSettings(manifest: Manifest, agents: readonly Agent[]): Manifest {
  const models = agents.map(({ id, kind, settings, model }) => ({ id, kind, settings: model?.settings ?? settings }));
  return { ...manifest, models };
}

async function run(
  dir: string,
  venue: Venue,
  agents: readonly Agent[],
  settings: EvalSettings,
): Promise<Stop | undefined> {
  const { environment } = venue;
  const fix = settings.env_url ? "Start the server with --judge-model." : undefined;
  const manifest = withClaimsJudged(await planRun(environment, agents, settings), settings.judge_claims, fix);
  if (settings.max_cost !== undefined) checkPrices(manifest);
  checkCoercion(manifest, agents);
  const tryEndpoints = async (): Promise<void> => {
    if (settings.queue) await tryQueue(settings.queue);
    else if (settings.preflight !== false)
      await Promise.all([preflight(agentEndpoints(agents, manifest), warn), venue.preflight()]);
  };

  // A wrong key must leave no folder behind, and a folder that refuses the run must cost no tokens.
  const begun = existsSync(join(dir, MANIFEST_FILE));
  if (begun) followRecorded(agents, dir);
  else await tryEndpoints();
  const tasks = manifest.tasks?.length ?? 0;
  const progress = new Progress(tasks * agents.length * (settings.repeat ?? 1));
  const onSaved = progress.add.bind(progress);
  const writer = await RunWriter.open(dir, withCurrentSettings(manifest, agents), { resume: settings.resume, onSaved });
  try {
    saveSources(dir, manifest.scenarios, venue.sources);
    if (begun && progress.scored < progress.planned) await tryEndpoints();
    const left = counted(progress.planned - progress.scored, "trial");
    process.stderr.write(`Running ${left} of ${counted(tasks, "task")} into ${dir}\n`);
    const { faults: rate, fault_kinds: kinds } = settings;
    const trials = pendingTrials(writer, rate ? { rate, kinds } : undefined);
    if (settings.queue) return await sitOnQueue(settings.queue, manifest, { trials, writer, progress }, settings);
    const executor = directExecutor(environment, agents);
    return await sit({ trials, executor, writer, progress, capacity: environment.capacity }, settings);
  } finally {
    writer.close();
  }
}
