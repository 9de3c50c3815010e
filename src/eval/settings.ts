import { z } from "zod";
import { FAULT_KINDS } from "../episode/index.js";
import { InputError, schemaProblemSummary } from "../errors/index.js";
import { MAX_WORKERS } from "../process/index.js";
import { MAX_REPETITIONS } from "../runs/index.js";
import type { Scenario } from "../scenario/index.js";

const text = z.string().min(1);
const share = z.number().min(0).max(1);

export const DEFAULT_CONCURRENCY = 8;
const MAX_CONCURRENCY = 16_384;

/** The `eval` section of a config file. Each key is also a flag, of the same or a similar name. */
export const evalSettingsSchema = z
  .strictObject({
    split: text,
    levels: z.array(z.int().min(0)).min(1),
    family: text,
    tasks: z.array(text).min(1),
    task_list: text,
    tags: z.array(text),
    exclude_tags: z.array(text),
    skip_judged: z.boolean(),
    judge_claims: z.boolean(),
    instructions_file: text,
    limit: z.int().min(1),
    repeat: z.int().min(1).max(MAX_REPETITIONS),
    concurrency: z.int().min(1).max(MAX_CONCURRENCY),
    workers: z.int().min(1).max(MAX_WORKERS),
    attempts: z.int().min(1).max(100),
    faults: share,
    fault_kinds: z.array(z.enum(FAULT_KINDS)).min(1),
    out: text,
    resume: z.boolean(),
    max_cost: z.number().positive(),
    fail_under: share,
    env_url: text,
    queue: text,
    preflight: z.boolean(),
  })
  .partial();

export type EvalSettings = z.infer<typeof evalSettingsSchema>;

/** Throws `InputError`, with `code`, for a wrong value and for settings that don't go together. */
export function checkSettings(given: unknown, code: string): EvalSettings {
  const parsed = evalSettingsSchema.safeParse(given);
  if (!parsed.success) throw new InputError(code, schemaProblemSummary(evalSettingsSchema, given));
  const settings = parsed.data;
  if (settings.resume && !settings.out) throw new InputError(code, "--resume needs the run's folder as --out.");
  if (settings.queue && settings.env_url) {
    throw new InputError(code, "Workers play their own episodes. Give --queue or --env-url, not both.");
  }
  if ((settings.workers ?? 1) > 1 && settings.queue) {
    throw new InputError(
      code,
      'With --queue, "afterstate worker" plays the trials. Start more of those, and leave out --workers.',
    );
  }
  if ((settings.workers ?? 1) > 1 && settings.env_url) {
    throw new InputError(
      code,
      'With --env-url, the server plays the episodes. Give --workers to its "serve", not to "eval".',
    );
  }
  if (settings.fault_kinds && settings.faults === undefined) {
    throw new InputError(code, "--fault-kinds needs a rate as --faults.");
  }
  return settings;
}

/**
 * Refuses `--workers` for a scenario with an exclusive MCP server. Episodes queue for such a server only within one
 * process, so those of two processes would see each other's writes.
 */
export function refuseExclusiveServers(scenarios: readonly Scenario[]): void {
  const scenario = scenarios.find(({ exclusive }) => exclusive);
  if (!scenario) return;
  const problem = `${scenario.name} has a server with "exclusive: true", which plays one episode at a time.`;
  throw new InputError("bad_flag", `${problem} Leave out --workers.`);
}
