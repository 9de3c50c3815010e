// Starts a run on a queue. ioredis and BullMQ are imported on demand, so that other runs don't load them.
import { createModel, type Model, type ModelConfig, type ModelOptions } from "../../models/index.js";
import type { Manifest, Trial } from "../../runs/index.js";
import { invoke, type RunHooks, type RunInvocation } from "../running/invocation.js";
import type { RunStop } from "../running/scheduler.js";
import type { EvalSettings } from "../settings.js";
import { emitWarning, type Warn } from "../warnings.js";
import { requirementsOf } from "./requirements.js";

/**
 * The default concurrency on a queue. Trials that wait in Redis cost nothing, so it should exceed the workers' total.
 */
const DEFAULT_QUEUE_CONCURRENCY = 256;

/**
 * A stand-in for a model that only workers call. It has the same id and settings, and needs no keys or certificates.
 */
export function describeModel({ tls, ...config }: ModelConfig, { exactUrl }: ModelOptions = {}): Model {
  const variables = Object.values(config.headers ?? {}).flatMap((value) => [...value.matchAll(/\$\{?(\w+)/g)]);
  const env = { ...process.env, ...Object.fromEntries(variables.map(([, name]) => [name, "?"])) };
  const { id, settings } = createModel(config, { env, keyless: true, exactUrl });
  const refuse = (): Promise<never> => Promise.reject(new Error(`Only workers call ${id}.`));
  return { id, settings, complete: refuse, probe: refuse };
}

/** Throws `InputError` unless Redis answers. */
export async function tryQueue(url: string, warn: Warn): Promise<void> {
  const { connect } = await import("./redis.js");
  (await connect(url, warn)).close();
}

/**
 * Like `invoke`, but queue workers play the trials. `manifest` is this invocation's own, and may have a newer
 * afterstate version than the saved one.
 */
export async function invokeOnQueue(
  url: string,
  manifest: Manifest,
  parts: Pick<RunInvocation, "trials" | "writer" | "progress">,
  settings: EvalSettings,
  hooks: RunHooks,
): Promise<RunStop | undefined> {
  const { writer, progress } = parts;
  const { onWarning: warn = emitWarning } = hooks;
  const { connect } = await import("./redis.js");
  const { Coordinator } = await import("./coordinator.js");
  const connection = await connect(url, warn);
  const saveExtraAttempt = (line: Trial): void => progress.add(line, writer.append(line));
  const executor = new Coordinator(connection, requirementsOf(manifest), { warn, saveExtraAttempt });
  try {
    hooks.onStart?.({ dir: writer.dir, tasks: manifest.tasks?.length ?? 0, progress, queue: connection.address });
    const invocation = { ...parts, executor, capacity: Number.POSITIVE_INFINITY };
    return await invoke(
      invocation,
      { ...settings, concurrency: settings.concurrency ?? DEFAULT_QUEUE_CONCURRENCY },
      hooks,
    );
  } finally {
    await executor.close();
    connection.close();
  }
}
