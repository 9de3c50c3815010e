import { randomUUID } from "node:crypto";
import type { EpisodeLimits } from "../../episode/index.js";
import { sha256 } from "../../files/index.js";
import type { Model } from "../../models/index.js";
import { VERSION } from "../../package/index.js";
import type { Scenario, Task } from "../../scenario/index.js";
import type { Json } from "../../world/index.js";
import { FORMAT_VERSION } from "../run-files.js";
import { agentPromptAt, hashAgentPrompt, mergePromptsAndToolsets } from "./agent-prompt.js";
import type { Manifest } from "./manifest.js";

/** The part of a scenario that a manifest records. A scenario on another server can supply this too. */
export type ScenarioDescription = Pick<
  Scenario,
  | "name"
  | "version"
  | "hash"
  | "hashWithoutPrompts"
  | "rules"
  | "provenance"
  | "instructions"
  | "instructionsAt"
  | "listTools"
>;

type Role = Pick<Model, "id" | "settings">;

/** Everything that shapes a run's results. Resuming refuses a change to any of it. */
export interface RunPlan {
  readonly scenarios: readonly ScenarioDescription[];
  /** Null in a server's recording, as is `repetitions`. */
  readonly tasks: readonly (Pick<Task, "uid" | "split" | "tags" | "level"> & { readonly scenario: string })[] | null;
  readonly repetitions: number | null;
  readonly models: readonly Manifest["models"][number][];
  /** The files of the agents' own instructions, which may lie in a scenario's folder. */
  readonly promptFiles?: readonly string[] | undefined;
  readonly actors?: { readonly user?: Role | undefined; readonly judge?: Role | undefined } | undefined;
  /** Default: `model` with a user model, else `scripted`. */
  readonly user?: Manifest["user"] | undefined;
  readonly faults?: Json | undefined;
  readonly limits?: EpisodeLimits | undefined;
  readonly regradedFrom?: Manifest | undefined;
  readonly notices?: readonly string[] | undefined;
}

/** A hash of the task UIDs that doesn't depend on their order. */
export function hashTaskList(uids: Iterable<string>): string {
  return sha256(JSON.stringify([...uids].sort()));
}

const roleOf = (role: Role | undefined): Role | null => (role ? { id: role.id, settings: role.settings } : null);

/** Each trial records what its own agent was given. The scenario's entry has that of the run's highest level. */
async function describeScenario(scenario: ScenarioDescription, { tasks, promptFiles = [] }: RunPlan) {
  const { name, version, hash, rules, provenance } = scenario;
  const highestLevel = (tasks ?? []).reduce(
    (highest, task) => (task.scenario === name ? Math.max(highest, task.level ?? 0) : highest),
    0,
  );
  const { prompts, toolset, contents } = hashAgentPrompt(await agentPromptAt(scenario, highestLevel));
  const recordedRules = {
    user_stop: rules.turns.userStop,
    context_overflow: rules.contextOverflow,
    closing_line: rules.closingLine,
    evaluation_only: rules.evaluationOnly,
    ...(rules.needsUserModel && { needs_user_model: true }),
    ...(rules.turns.arguments === "verbatim" && { verbatim_arguments: true }),
    ...(rules.turns.requests === "litellm" && { litellm_requests: true }),
    ...(rules.turns.agentEnds === "never" && { only_user_ends: true }),
  };
  const hash_without_prompts = scenario.hashWithoutPrompts?.(promptFiles);
  return {
    entry: { name, version, hash, hash_without_prompts, rules: recordedRules, provenance, prompts, toolset },
    contents,
  };
}

export async function createManifest(plan: RunPlan): Promise<Manifest> {
  const { actors, limits, regradedFrom, tasks } = plan;
  const scenarios = await Promise.all(plan.scenarios.map((scenario) => describeScenario(scenario, plan)));
  return {
    format_version: FORMAT_VERSION,
    run_id: randomUUID(),
    created_at: new Date().toISOString(),
    afterstate_version: VERSION,
    models: plan.models.map(({ id, kind, settings, instructions }) => ({ id, kind, settings, instructions })),
    user: plan.user ?? (actors?.user ? "model" : "scripted"),
    user_model: roleOf(actors?.user),
    judge_model: roleOf(actors?.judge),
    repetitions: plan.repetitions,
    faults: plan.faults ?? null,
    limits: limits
      ? {
          turns: limits.turns,
          batch_calls: limits.batchCalls,
          tool_timeout_ms: limits.toolTimeoutMs,
          result_bytes: limits.resultBytes,
        }
      : {},
    parameters: {},
    regraded_from: regradedFrom
      ? { run_id: regradedFrom.run_id, afterstate_version: regradedFrom.afterstate_version }
      : null,
    notices: [...(plan.notices ?? [])],
    scenarios: scenarios.map(({ entry }) => entry),
    tasks_hash: tasks && hashTaskList(tasks.map(({ uid }) => uid)),
    tasks: tasks?.map(({ uid, scenario, split, tags }) => ({ uid, scenario, split, tags: [...tags] })) ?? null,
    ...mergePromptsAndToolsets(...scenarios.map(({ contents }) => contents)),
  };
}
