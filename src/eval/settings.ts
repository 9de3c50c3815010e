import { z } from "zod";
import { FAULT_KINDS } from "../episode/faults.js";
import { MOST_REPETITIONS } from "../runs/manifest.js";

const text = z.string().min(1);
const share = z.number().min(0).max(1);

const MOST_CONCURRENCY = 16_384;

/** The `eval` section of a config file. Each key is the flag of the same name. */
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
    limit: z.int().min(1),
    repeat: z.int().min(1).max(MOST_REPETITIONS),
    concurrency: z.int().min(1).max(MOST_CONCURRENCY),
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
