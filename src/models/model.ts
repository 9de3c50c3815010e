import type { ToolSpec } from "../backends/index.js";
import type { ToolCall } from "../events/index.js";
import type { Json, JsonObject } from "../world/index.js";

/** A call as a model wrote it. */
export type ModelToolCall = ToolCall;

export interface AssistantMessage {
  readonly role: "assistant";
  /** Without reasoning. Empty when the model only called tools. */
  readonly text: string;
  readonly calls: readonly ModelToolCall[];
  /** Readable reasoning, for the record. */
  readonly reasoning?: string | undefined;
  /** The provider's own items, resent untouched by the client that received them. */
  readonly native?: Json | undefined;
}

export type ModelMessage =
  | { readonly role: "system" | "user"; readonly text: string }
  | AssistantMessage
  | {
      readonly role: "tool";
      readonly callId: string;
      readonly name: string;
      readonly text: string;
      readonly isError?: boolean;
    };

/** Null is unknown, never zero. `input` includes cached tokens and `output` includes reasoning. */
export interface Usage {
  readonly requests: number;
  readonly input: number | null;
  readonly cachedInput: number | null;
  readonly output: number | null;
  readonly reasoning: number | null;
  readonly costUsd: number | null;
}

export const NO_USAGE: Usage = { requests: 0, input: 0, cachedInput: 0, output: 0, reasoning: 0, costUsd: 0 };

/** The usage of an agent whose model calls afterstate doesn't see. */
export const UNKNOWN_USAGE: Usage = {
  requests: 0,
  input: null,
  cachedInput: null,
  output: null,
  reasoning: null,
  costUsd: null,
};

const sumOrNull = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);

/** A total with an unknown part is unknown. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    requests: a.requests + b.requests,
    input: sumOrNull(a.input, b.input),
    cachedInput: sumOrNull(a.cachedInput, b.cachedInput),
    output: sumOrNull(a.output, b.output),
    reasoning: sumOrNull(a.reasoning, b.reasoning),
    costUsd: sumOrNull(a.costUsd, b.costUsd),
  };
}

/** What a benchmark needs of the requests to its agent and its user. */
export interface RequestStyle {
  /** The reply's calls keep `2.0` apart from 2, in `verbatimArguments`. */
  readonly verbatim?: boolean | undefined;
  /** Earlier calls and the choice of tools are worded as a Python program has LiteLLM word them. */
  readonly likeLiteLlm?: boolean | undefined;
}

export interface ModelRequest extends RequestStyle {
  readonly messages: readonly ModelMessage[];
  readonly tools?: readonly ToolSpec[] | undefined;
  /** Asks for a reply that fits this JSON Schema, where the wire format can say so. */
  readonly responseSchema?: { readonly name: string; readonly schema: JsonObject } | undefined;
  /** An episode's first request. The model has done nothing yet, so a refusal of the prompt is never its failure. */
  readonly first?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Completion {
  readonly message: AssistantMessage;
  /** The output limit cut the reply short. */
  readonly truncated: boolean;
  readonly usage: Usage;
}

/** One model at one endpoint. `complete` retries what is worth retrying, then throws `ModelError`. */
export interface Model {
  /** `provider/name`, or the label that the config gave it. */
  readonly id: string;
  /** Endpoint, wire format, parameters and prices for a run's manifest, as they are now. Holds no secret. */
  readonly settings: JsonObject;
  complete(request: ModelRequest): Promise<Completion>;
  /** Resolves when the endpoint answers and accepts the key; spends no tokens where it can avoid it. */
  probe(): Promise<void>;
  /** Where its config left a choice open, takes the one in the settings that a run being resumed has on record. */
  follow?(recorded: JsonObject): void;
}

/**
 * - `context`: the conversation no longer fits the model.
 * - `output`: the endpoint refused to hand over what the model wrote, so the model owns the failure.
 * - `fatal`: it will fail the same way until a person acts (bad key, unknown model, spent quota).
 * - `outage`: anything else, after the retries.
 */
export type ModelErrorKind = "context" | "output" | "fatal" | "outage";

/** A request that gave no completion. The message is one line that names the cause and holds no secret. */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelErrorKind,
    /** Stable, for diagnosis: `bad_key`, `unknown_model`, `quota`, `tools_off`, `unreachable`, … */
    readonly code: string,
    message: string,
    /** What the failed request cost, where the endpoint said. */
    readonly usage?: Usage,
  ) {
    super(message);
  }
}
