// Redis and BullMQ are loaded only by a run that has a queue.
import { createModel, type Model, type ModelConfig, type ModelOptions } from "../../models/index.js";
import type { Manifest, Trial } from "../../runs/index.js";
import { emitWarning, type Warn } from "../options.js";
import { invoke, type RunHooks, type RunInvocation } from "../running/invocation.js";
import type { Stop } from "../running/scheduler.js";
import type { EvalSettings } from "../settings.js";
import { requirementsOf } from "./requirements.js";

/** Trials that wait in Redis cost nothing, so there should be more than the workers have slots. */
const QUEUED_TRIALS = 256;

/** A model's id and settings as a worker will have them, from a machine without its keys or certificates. */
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

/** `invoke`, with workers playing the trials. `manifest` is this call's own, whose version may be newer than the run's. */
export async function invokeOnQueue(
  url: string,
  manifest: Manifest,
  parts: Pick<RunInvocation, "trials" | "writer" | "progress">,
  settings: EvalSettings,
  hooks: RunHooks,
): Promise<Stop | undefined> {
  const { writer, progress } = parts;
  const { onWarning: warn = emitWarning } = hooks;
  const { connect } = await import("./redis.js");
  const { Coordinator } = await import("./coordinator.js");
  const link = await connect(url, warn);
  const surplus = (line: Trial): void => progress.add(line, writer.append(line));
  const executor = new Coordinator(link, requirementsOf(manifest), { warn, surplus });
  try {
    hooks.onStart?.({ dir: writer.dir, tasks: manifest.tasks?.length ?? 0, progress, queue: link.shown });
    const invocation = { ...parts, executor, capacity: Number.POSITIVE_INFINITY };
    return await invoke(invocation, { ...settings, concurrency: settings.concurrency ?? QUEUED_TRIALS }, hooks);
  } finally {
    await executor.close();
    link.close();
  }
}
