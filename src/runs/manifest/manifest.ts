// The schema of `manifest.json`, which records how a run was set up.
import { z } from "zod";
import { contentHash, FORMAT_VERSION, json, jsonObject, userKind } from "../run-files.js";

export const MAX_REPETITIONS = 100_000;

/** What played the agent: a model, `reference` or `idle`, an agent program, or whoever called a recording server. */
const AGENT_KINDS = ["model", "scripted", "program", "client"] as const;
export type AgentKind = (typeof AGENT_KINDS)[number];

const role = z.object({ id: z.string().min(1), settings: jsonObject });

const scenario = z.object({
  name: z.string(),
  version: z.string(),
  hash: z.string(),
  /** A hash of the scenario that stays the same when only its instructions change. */
  hash_without_prompts: z.string().optional(),
  rules: z.object({
    user_stop: z.string(),
    context_overflow: z.string(),
    closing_line: z.boolean(),
    evaluation_only: z.boolean(),
    /** These four are written only when they are true. */
    needs_user_model: z.boolean().optional(),
    verbatim_arguments: z.boolean().optional(),
    litellm_requests: z.boolean().optional(),
    only_user_ends: z.boolean().optional(),
  }),
  provenance: jsonObject,
  /** The hashes of the default prompts and toolset, for trials that don't name their own. */
  prompts: z.array(contentHash),
  toolset: contentHash,
});

const tool = z.object({ name: z.string(), description: z.string(), input_schema: jsonObject });

const distinct = (names: readonly string[]): boolean => new Set(names).size === names.length;

export const manifestSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  run_id: z.string(),
  created_at: z.string(),
  afterstate_version: z.string(),
  models: z
    .array(role.extend({ kind: z.enum(AGENT_KINDS), instructions: z.string().optional() }))
    .refine((models) => distinct(models.map(({ id }) => id)), "a model is listed twice"),
  /** The user that the run was set up with. Each trial says which one played in it. */
  user: userKind,
  user_model: role.nullable(),
  judge_model: role.nullable(),
  /** Null in a server's recording, which has no plan. So are `tasks` and `tasks_hash`. */
  repetitions: z.int().min(1).max(MAX_REPETITIONS).nullable(),
  faults: json,
  limits: jsonObject,
  /** Other settings that affect results. `--judge-claims` is recorded here, as `judge_claims`. */
  parameters: jsonObject,
  regraded_from: z.object({ run_id: z.string(), afterstate_version: z.string() }).nullable(),
  /** Sentences about the run as a whole, which reports repeat. */
  notices: z.array(z.string()),
  scenarios: z.array(scenario),
  tasks_hash: z.string().nullable(),
  tasks: z
    .array(z.object({ uid: z.string(), scenario: z.string(), split: z.string(), tags: z.array(z.string()) }))
    .refine((tasks) => distinct(tasks.map(({ uid }) => uid)), "a task is listed twice")
    .nullable(),
  prompts: z.record(contentHash, z.string()),
  toolsets: z.record(contentHash, z.array(tool)),
});

/** `manifest.json`, as it is on disk. */
export type Manifest = z.infer<typeof manifestSchema>;
export type RecordedTool = z.infer<typeof tool>;
