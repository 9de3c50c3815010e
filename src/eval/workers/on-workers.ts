import type { Manifest, Trial } from "../../runs/index.js";
import { stringifyJson } from "../../world/index.js";
import type { Agent } from "../agents/agent.js";
import { agentEntry } from "../planning/plan-run.js";
import { requirementsOf } from "../queue/index.js";
import { invoke, type RunHooks, type RunInvocation } from "../running/invocation.js";
import type { RunStop } from "../running/scheduler.js";
import { DEFAULT_CONCURRENCY, type EvalSettings } from "../settings.js";
import { deduplicateWarnings, emitWarning } from "../warnings.js";
import type { WorkerSpec } from "./contract.js";
import { PoolExecutor } from "./pool-executor.js";

/** The manifest and agents that the workers must match, and how to start the workers. */
export interface WorkerPlan {
  readonly workerSpec: WorkerSpec;
  readonly manifest: Manifest;
  readonly agents: readonly Agent[];
}

/** Like `invoke`, but worker processes play the trials. This process still schedules them and writes the run. */
export async function invokeOnWorkers(
  { workerSpec, manifest, agents }: WorkerPlan,
  parts: Omit<RunInvocation, "executor">,
  settings: EvalSettings,
  hooks: RunHooks,
): Promise<RunStop | undefined> {
  const { writer, progress, capacity } = parts;
  const { workers = 1, concurrency = DEFAULT_CONCURRENCY, max_cost: maxCost } = settings;
  const { signal, onTrial, onWarning: warn = emitWarning } = hooks;
  if (workers > concurrency) warn(`--concurrency ${concurrency} keeps only that many of ${workers} workers busy.`);
  const executor = await PoolExecutor.open({
    entry: workerSpec.entry,
    size: Math.min(workers, concurrency, capacity, progress.planned - progress.scored),
    setup: {
      data: workerSpec.data,
      requirements: stringifyJson(requirementsOf({ ...manifest, models: agents.map(agentEntry) })),
      instructions: new Map(agents.map(({ id, instructions }) => [id, instructions])),
      maxCost,
    },
    spentUsd: progress.spentUsd,
    warn: deduplicateWarnings(warn),
    scenarioHash: (name) => manifest.scenarios.find((each) => each.name === name)?.hash ?? "",
    saveExtraAttempt(line: Trial) {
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
