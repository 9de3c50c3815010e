// Tries each model endpoint before a run, so that a wrong setting is found before money is spent.

import type { Actors } from "../../actors/index.js";
import { withOwnInstructions } from "../../episode/index.js";
import { InputError } from "../../errors/index.js";
import { addUsage, diagnoseModel, type Model, type ModelDiagnosis, ModelError, NO_USAGE } from "../../models/index.js";
import { type AgentPrompt, agentPromptOf, type Manifest } from "../../runs/index.js";
import type { Agent } from "../agents/agent.js";
import type { Warn } from "../warnings.js";

export interface RoleEndpoint {
  readonly role: "agent" | "user" | "judge";
  readonly model: Model;
  /** For an agent's model: the prompts and tools that each scenario will give it, by the scenario's name. */
  readonly agentPrompts?: ReadonlyMap<string, AgentPrompt> | undefined;
}

/** These failures are temporary and a run retries them, so they don't fail the preflight. */
const TEMPORARY_CODES = ["rate_limit", "server_error", "server_full", "timeout", "bad_reply"];

/**
 * First probes for a dead address or a refused key, which is quick and free. Then sends a request like those of the
 * model's role.
 */
export async function tryEndpoint({ role, model, agentPrompts }: RoleEndpoint): Promise<ModelDiagnosis> {
  try {
    await model.probe();
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const { kind, code, message, usage = NO_USAGE } = error;
    if (kind === "fatal" || code === "unreachable") return { status: "failed", code, message, usage };
  }
  let found = await diagnoseModel(model, { tools: role === "agent" });
  for (const [scenario, agentPrompt] of agentPrompts ?? []) {
    if (found.status !== "failed") found = await tryAgentPrompt(model, scenario, agentPrompt, found);
  }
  return found;
}

/** Sends a scenario's real prompt and tools, which may be too long, trip a filter or hold a schema that is refused. */
async function tryAgentPrompt(
  model: Model,
  scenario: string,
  agentPrompt: AgentPrompt,
  diagnosis: ModelDiagnosis,
): Promise<ModelDiagnosis> {
  const prompts = agentPrompt.prompts.map((text) => ({ role: "system", text }) as const);
  const messages = [...prompts, { role: "user", text: "Hello." } as const];
  try {
    const { usage } = await model.complete({ messages, tools: agentPrompt.tools, first: true });
    return { ...diagnosis, usage: addUsage(diagnosis.usage, usage) };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const usage = addUsage(diagnosis.usage, error.usage ?? NO_USAGE);
    // The endpoint accepted the prompt. The quality of the model's reply is for the run to measure.
    if (error.kind === "output" || error.kind === "context") return { ...diagnosis, usage };
    return { status: "failed", code: error.code, message: `With the prompt of ${scenario}: ${error.message}`, usage };
  }
}

/** Throws `InputError` for an endpoint or an agent that no trial could work with. */
export async function preflight(
  endpoints: readonly RoleEndpoint[],
  warn: Warn,
  agents: readonly Agent[] = [],
): Promise<void> {
  await Promise.all(agents.map((agent) => agent.preflight?.()));
  for (const { status, code, message } of await Promise.all(endpoints.map(tryEndpoint))) {
    if (status === "failed" && !TEMPORARY_CODES.includes(code)) throw new InputError(code, message);
    if (status !== "ok") warn(message);
  }
}

/**
 * The agents' models, each with the prompts of the scenarios that the run has tasks of. If the manifest lists no tasks,
 * all of its scenarios count.
 */
export function agentEndpoints(agents: readonly Agent[], manifest: Manifest): RoleEndpoint[] {
  const agentPrompts = new Map<string, AgentPrompt>();
  for (const { name } of manifest.scenarios) {
    const played = !manifest.tasks?.length || manifest.tasks.some(({ scenario }) => scenario === name);
    const agentPrompt = played && agentPromptOf(manifest, { scenario: name, prompts: null, toolset: null });
    if (agentPrompt) agentPrompts.set(name, agentPrompt);
  }
  return agents.flatMap(({ model, instructions }) =>
    model ? [{ role: "agent", model, agentPrompts: prependInstructions(agentPrompts, instructions?.text) }] : [],
  );
}

/** Puts an agent's own instructions at the start of each scenario's prompts. */
export function prependInstructions(
  agentPrompts: ReadonlyMap<string, AgentPrompt>,
  instructions: string | undefined,
): Map<string, AgentPrompt> {
  return new Map(
    [...agentPrompts].map(([name, { prompts, tools }]) => [
      name,
      { prompts: withOwnInstructions(prompts, instructions), tools },
    ]),
  );
}

export function actorEndpoints(actors: Actors): RoleEndpoint[] {
  return (["user", "judge"] as const).flatMap((role) => (actors[role] ? [{ role, model: actors[role] }] : []));
}
