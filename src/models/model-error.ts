import type { Usage } from "./model.js";

/**
 * - `context`: the conversation no longer fits the model.
 * - `output`: the endpoint refused to hand over what the model wrote, so the model owns the failure.
 * - `fatal`: it will fail the same way until a person acts (bad key, unknown model, spent quota).
 * - `outage`: anything else, after the retries.
 */
export type ModelFailure = "context" | "output" | "fatal" | "outage";

/** A request that gave no completion. The message is one line that names the cause and holds no secret. */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelFailure,
    /** Stable, for diagnosis: `bad_key`, `unknown_model`, `quota`, `tools_off`, `unreachable`, … */
    readonly code: string,
    message: string,
    /** What the failed request cost, where the endpoint said. */
    readonly usage?: Usage,
  ) {
    super(message);
  }
}
