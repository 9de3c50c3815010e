import { termsOf } from "../../eval/queue/terms.js";
import type { Stop } from "../../eval/scheduler.js";
import type { EvalSettings } from "../../eval/settings.js";
import { createModel } from "../../models/create-model.js";
import type { Model } from "../../models/model.js";
import type { ModelEntry } from "../../models/model-entry.js";
import type { Manifest, Trial } from "../../runs/index.js";
import { warn } from "../warn.js";
import { type Sitting, sit } from "./sitting.js";

/** Trials that wait in Redis cost nothing, so there should be more than the workers have slots. */
const QUEUED_TRIALS = 256;

/** A model's id and settings as a worker will have them, from a machine without its keys or certificates. */
export function describeModel({ native, tls, ...config }: ModelEntry): Model {
  const variables = Object.values(config.headers ?? {}).flatMap((value) => [...value.matchAll(/\$\{?(\w+)/g)]);
  const env = { ...process.env, ...Object.fromEntries(variables.map(([, name]) => [name, "?"])) };
  const { id, settings } = createModel(config, { env, keyless: true, exactUrl: native !== undefined });
  const refuse = (): Promise<never> => Promise.reject(new Error(`Only workers call ${id}.`));
  return { id, settings, complete: refuse, probe: refuse };
}

/** Throws `InputError` unless Redis answers. */
export async function tryQueue(url: string): Promise<void> {
  const { connect } = await import("../../eval/queue/redis.js");
  (await connect(url, warn)).close();
}

/** `sit`, with workers playing the trials. `manifest` is this sitting's own, whose version may be newer than the run's. */
export async function sitOnQueue(
  url: string,
  manifest: Manifest,
  parts: Pick<Sitting, "trials" | "writer" | "progress">,
  settings: EvalSettings,
): Promise<Stop | undefined> {
  const { writer, progress } = parts;
  if (progress.scored >= progress.planned) return undefined;
  const { connect } = await import("../../eval/queue/redis.js");
  const { Coordinator } = await import("../../eval/queue/coordinator.js");
  const link = await connect(url, warn);
  const surplus = (line: Trial): void => progress.add(line, writer.append(line));
  const executor = new Coordinator(link, termsOf(manifest), { warn, surplus });
  process.stderr.write(`Waiting for workers on ${link.shown}\n`);
  try {
    const sitting = { ...parts, executor, capacity: Number.POSITIVE_INFINITY };
    return await sit(sitting, { ...settings, concurrency: settings.concurrency ?? QUEUED_TRIALS });
  } finally {
    await executor.close();
    link.close();
  }
}
