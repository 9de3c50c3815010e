import type { Actors } from "../actors/actors.js";
import { InputError } from "../errors/input-error.js";
import { type Diagnosis, diagnose } from "../models/diagnose.js";
import type { Model } from "../models/model.js";
import { ModelError } from "../models/model-error.js";
import { NO_USAGE } from "../models/usage.js";
import type { Agent } from "./agents/agent.js";

export interface Endpoint {
  readonly role: "agent" | "user" | "judge";
  readonly model: Model;
}

/** These pass by themselves, and a run has its own ways to wait them out. */
const PASSING = ["rate_limit", "server_error", "timeout", "bad_reply"];

/** Finds a dead address or a refused key quickly and for free, and then has the model do its kind of work once. */
export async function tryEndpoint({ role, model }: Endpoint): Promise<Diagnosis> {
  try {
    await model.probe();
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    const { kind, code, message, usage = NO_USAGE } = error;
    if (kind === "fatal" || code === "unreachable") return { status: "failed", code, message, usage };
  }
  return diagnose(model, { tools: role === "agent" });
}

/** Throws `InputError` for an endpoint that no trial could work with. */
export async function preflight(endpoints: readonly Endpoint[], warn: (message: string) => void): Promise<void> {
  for (const { status, code, message } of await Promise.all(endpoints.map(tryEndpoint))) {
    if (status === "failed" && !PASSING.includes(code)) throw new InputError(code, message);
    if (status !== "ok") warn(message);
  }
}

export function agentEndpoints(agents: readonly Agent[]): Endpoint[] {
  return agents.flatMap(({ model }) => (model ? [{ role: "agent", model }] : []));
}

export function actorEndpoints(actors: Actors): Endpoint[] {
  return (["user", "judge"] as const).flatMap((role) => (actors[role] ? [{ role, model: actors[role] }] : []));
}
