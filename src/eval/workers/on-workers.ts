import type { Manifest, Trial } from "../../runs/index.js";
import { stringifyJson } from "../../world/index.js";
import type { Agent } from "../agents/agent.js";
import { emitWarning } from "../options.js";
import { agentEntry } from "../planning/plan-run.js";
import { requirementsOf } from "../queue/index.js";
import { invoke, type RunHooks, type RunInvocation } from "../running/invocation.js";
import type { Stop } from "../running/scheduler.js";
import { DEFAULT_CONCURRENCY, type EvalSettings } from "../settings.js";
import { onceEach } from "../warnings.js";
import type { WorkerRecipe } from "./contract.js";
import { PoolExecutor } from "./pool-executor.js";

/** What workers must have the same as this process, and how they get it. */
export interface WorkerPlan {
  readonly recipe: WorkerRecipe;
  readonly manifest: Manifest;
  readonly agents: readonly Agent[];
}

/** `invoke`, with worker processes playing the trials. This one still schedules them and writes the run. */
export async function invokeOnWorkers(
  { recipe, manifest, agents }: WorkerPlan,
  parts: Omit<RunInvocation, "executor">,
  settings: EvalSettings,
  hooks: RunHooks,
): Promise<Stop | undefined> {
  const { writer, progress, capacity } = parts;
  const { workers = 1, concurrency = DEFAULT_CONCURRENCY, max_cost: maxCost } = settings;
  const { signal, onTrial, onWarning: warn = emitWarning } = hooks;
  if (workers > concurrency) warn(`--concurrency ${concurrency} keeps only that many of ${workers} workers busy.`);
  const executor = await PoolExecutor.open({
    entry: recipe.entry,
    size: Math.min(workers, concurrency, capacity, progress.planned - progress.scored),
    setup: {
      data: recipe.data,
      requirements: stringifyJson(requirementsOf({ ...manifest, models: agents.map(agentEntry) })),
      instructions: new Map(agents.map(({ id, instructions }) => [id, instructions])),
      maxCost,
    },
    spentUsd: progress.spentUsd,
    warn: onceEach(warn),
    scenarioHash: (name) => manifest.scenarios.find((each) => each.name === name)?.hash ?? "",
    surplus(line: Trial) {
      progress.add(line, writer.append(line));
      onTrial?.(line, progress);
    },
  });
  const interrupt = (): void => executor.interrupt();
  signal?.addEventListener("abort", interrupt);
  try {
    if (!signal?.aborted) await executor.start().catch((error: unknown) => signal?.aborted || Promise.reject(error));
    return await invoke({ ...parts, executor }, settings, hooks);
  } finally {
    signal?.removeEventListener("abort", interrupt);
    await executor.close();
  }
}
