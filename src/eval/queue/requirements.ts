import { z } from "zod";
import { describeDifference, differences, jsonObject, type Manifest } from "../../runs/index.js";
import type { JsonObject } from "../../world/index.js";

/** All that a worker must have in common with a run for its manifest to be true. Holds no secret. */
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
    // These two depend on which tasks were selected, and that is the coordinator's affair.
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

const MAX_NAMED = 3;

/** Why a worker that has `own` can't take a run's trials. It may have more than the run asks for. */
export function mismatch(wanted: RunRequirements, own: RunRequirements): string | undefined {
  const asked = (part: "scenarios" | "agents"): JsonObject =>
    Object.fromEntries(Object.entries(own[part]).filter(([name]) => Object.hasOwn(wanted[part], name)));
  const offered = {
    ...own,
    scenarios: asked("scenarios"),
    agents: asked("agents"),
    user_model: wanted.user_model && own.user_model,
    judge_model: wanted.judge_model && own.judge_model,
  };
  const found = [...differences(wanted, offered)].slice(0, MAX_NAMED);
  return found.length ? `run → worker: ${found.map(describeDifference).join("; ")}` : undefined;
}
