import { z } from "zod";
import { describeDifference, jsonDifferences, jsonObject, type Manifest } from "../../runs/index.js";
import type { JsonObject } from "../../world/index.js";

/**
 * What a worker must have in common with a run, so that the run's manifest is true of its trials. It holds no secret.
 */
export const requirementsSchema = z.object({
  afterstate_version: z.string(),
  scenarios: z.record(z.string(), jsonObject),
  agents: z.record(z.string(), jsonObject),
  user_model: jsonObject.nullable(),
  judge_model: jsonObject.nullable(),
  limits: jsonObject,
});

export type RunRequirements = z.infer<typeof requirementsSchema>;

export function requirementsOf(manifest: Manifest): RunRequirements {
  const { afterstate_version, user_model, judge_model, limits } = manifest;
  const scenarios = manifest.scenarios.map(({ name, hash, rules, provenance }): [string, JsonObject] => {
    // `canonical` and `notices` depend on which tasks were selected, which only the coordinator knows.
    const { canonical, notices, ...origin } = provenance;
    return [name, { hash, rules, provenance: origin }];
  });
  const agents = manifest.models.map(({ id, ...agent }): [string, JsonObject] => [id, agent]);
  return {
    afterstate_version,
    scenarios: Object.fromEntries(scenarios),
    agents: Object.fromEntries(agents),
    user_model,
    judge_model,
    limits,
  };
}

const MAX_DIFFERENCES_SHOWN = 3;

/** Says why a worker can't take a run's trials, or returns undefined if it can. It may have more than the run needs. */
export function describeMismatch(required: RunRequirements, available: RunRequirements): string | undefined {
  const requiredPart = (part: "scenarios" | "agents"): JsonObject =>
    Object.fromEntries(Object.entries(available[part]).filter(([name]) => Object.hasOwn(required[part], name)));
  const offered = {
    ...available,
    scenarios: requiredPart("scenarios"),
    agents: requiredPart("agents"),
    user_model: required.user_model && available.user_model,
    judge_model: required.judge_model && available.judge_model,
  };
  const found = [...jsonDifferences(required, offered)].slice(0, MAX_DIFFERENCES_SHOWN);
  return found.length ? `run → worker: ${found.map(describeDifference).join("; ")}` : undefined;
}
