import { type EvaluateOptions, evaluate, needsUserModel, playLimitsOf, type WorkerSpec } from "../../eval/index.js";
import { describeModel } from "../../eval/queue/index.js";
import type { Model, ModelEntry } from "../../models/index.js";
import { packagePath } from "../../package/index.js";
import { formatCount } from "../../report/index.js";
import { configTextOf, readConfigFromText } from "../config.js";
import { actorFrom, modelFactoryFor, modelFrom } from "../models.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { agentsFrom } from "./agents.js";
import { type EvalFlags, settingsFrom } from "./flags.js";
import { programEntries } from "./program.js";
import { printOutcome, runInTerminal } from "./terminal.js";

const describeEntry = ({ native, ...config }: ModelEntry): Model =>
  describeModel(config, { exactUrl: native !== undefined });

/** The data from which a worker process builds the same scenarios, agents and actors. */
export interface EvalWorkerData {
  readonly names: readonly string[];
  readonly flags: EvalFlags;
  readonly configText: string | undefined;
}

export async function evalCommand(names: readonly string[], flags: EvalFlags): Promise<void> {
  const configText = configTextOf(flags.config);
  const config = readConfigFromText(flags.config, configText);
  const settings = settingsFrom(flags, config.eval);
  const typed = settings.env_url ? names : preferFolders(names);
  const given = names.length ? typed : (config.scenarios ?? []);
  const create = modelFactoryFor(given, settings.queue ? describeEntry : modelFrom);
  const agents = agentsFrom(flags, config, create, Boolean(settings.queue));
  const workerSpecOf = (): WorkerSpec<EvalWorkerData> => ({
    entry: packagePath("dist/cli/evaluating/worker-main.js"),
    data: { names: given, flags, configText },
    fixedListener:
      Boolean(flags.agentPort || flags.agentUrl) && programEntries(flags, config).some(({ endpoint }) => endpoint),
  });
  // The agents have their instructions already, and a file that is a pipe can be read only once.
  const run = (options: EvaluateOptions) =>
    runInTerminal(
      ({ dir, tasks }, left) => `Running ${formatCount(left, "trial")} of ${formatCount(tasks, "task")} into ${dir}`,
      (hooks) => evaluate({ ...settings, ...options, ...hooks, agents, instructions_file: undefined }, workerSpecOf),
    );
  if (settings.env_url) {
    const outcome = await run({ scenarios: given, user: flags.userModel, judge: flags.judgeModel });
    return printOutcome(outcome, settings, flags.json);
  }
  const user = needsUserModel(agents) ? actorFrom("user", flags, config, create) : undefined;
  const judge = actorFrom("judge", flags, config, create);
  const scenarios = given.length ? await openScenarios(given, flags) : [];
  const limits = playLimitsOf(config.limits);
  const outcome = await run({ scenarios, user, judge, limits }).finally(() => closeScenarios(scenarios));
  await printOutcome(outcome, settings, flags.json);
}
