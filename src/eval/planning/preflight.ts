import type { Actors } from "../../actors/index.js";
import { withOwnInstructions } from "../../episode/index.js";
import { InputError } from "../../errors/index.js";
import { addUsage, diagnoseModel, type Model, type ModelDiagnosis, ModelError, NO_USAGE } from "../../models/index.js";
import { type AgentPrompt, agentPromptOf, type Manifest } from "../../runs/index.js";
import type { Agent } from "../agents/agent.js";

export interface Endpoint {
  readonly role: "agent" | "user" | "judge";
  readonly model: Model;
  /** For an agent: what each scenario will give it, by the scenario's name. */
  readonly briefings?: ReadonlyMap<string, AgentPrompt> | undefined;
}

/** These pass by themselves, and a run has its own ways to wait them out. */
const PASSING = ["rate_limit", "server_error", "server_full", "timeout", "bad_reply"];

/** Finds a dead address or a refused key quickly and for free, and then has the model do its kind of work once. */
export async function tryEndpoint({ role, model, briefings }: Endpoint): Promise<ModelDiagnosis> {
  try {
    await model.probe();
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const { kind, code, message, usage = NO_USAGE } = error;
    if (kind === "fatal" || code === "unreachable") return { status: "failed", code, message, usage };
  }
  let found = await diagnoseModel(model, { tools: role === "agent" });
  for (const [scenario, briefing] of briefings ?? []) {
    if (found.status !== "failed") found = await tryBriefing(model, scenario, briefing, found);
  }
  return found;
}

/** Sends a scenario's real prompt and tools, which may be too long, trip a filter or hold a schema that is refused. */
async function tryBriefing(
  model: Model,
  scenario: string,
  briefing: AgentPrompt,
  sofar: ModelDiagnosis,
): Promise<ModelDiagnosis> {
  const prompts = briefing.prompts.map((text) => ({ role: "system", text }) as const);
  const messages = [...prompts, { role: "user", text: "Hello." } as const];
  try {
    const { usage } = await model.complete({ messages, tools: briefing.tools, first: true });
    return { ...sofar, usage: addUsage(sofar.usage, usage) };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const usage = addUsage(sofar.usage, error.usage ?? NO_USAGE);
    // The endpoint took the prompt. What the model then wrote is for the run to measure.
    if (error.kind === "output" || error.kind === "context") return { ...sofar, usage };
    return { status: "failed", code: error.code, message: `With the prompt of ${scenario}: ${error.message}`, usage };
  }
}

/** Throws `InputError` for an endpoint or an agent that no trial could work with. */
export async function preflight(
  endpoints: readonly Endpoint[],
  warn: (message: string) => void,
  agents: readonly Agent[] = [],
): Promise<void> {
  await Promise.all(agents.map((agent) => agent.preflight?.()));
  for (const { status, code, message } of await Promise.all(endpoints.map(tryEndpoint))) {
    if (status === "failed" && !PASSING.includes(code)) throw new InputError(code, message);
    if (status !== "ok") warn(message);
  }
}

/** The agents' models, each with the scenarios that the manifest has tasks of, or all if it lists no tasks. */
export function agentEndpoints(agents: readonly Agent[], manifest: Manifest): Endpoint[] {
  const briefings = new Map<string, AgentPrompt>();
  for (const { name } of manifest.scenarios) {
    const played = !manifest.tasks?.length || manifest.tasks.some(({ scenario }) => scenario === name);
    const briefing = played && agentPromptOf(manifest, { scenario: name, prompts: null, toolset: null });
    if (briefing) briefings.set(name, briefing);
  }
  return agents.flatMap(({ model, instructions }) =>
    model ? [{ role: "agent", model, briefings: withPrompt(briefings, instructions?.text) }] : [],
  );
}

/** The briefings as an agent with instructions of its own gets them. */
export function withPrompt(
  briefings: ReadonlyMap<string, AgentPrompt>,
  own: string | undefined,
): Map<string, AgentPrompt> {
  return new Map(
    [...briefings].map(([name, { prompts, tools }]) => [name, { prompts: withOwnInstructions(prompts, own), tools }]),
  );
}

export function actorEndpoints(actors: Actors): Endpoint[] {
  return (["user", "judge"] as const).flatMap((role) => (actors[role] ? [{ role, model: actors[role] }] : []));
}
