// The `Model` interface, with its messages, usage and errors. Nothing here depends on a provider.
import type { ToolSpec } from "../backends/index.js";
import type { ToolCall } from "../events/index.js";
import type { Json, JsonObject } from "../world/index.js";

/** A call as a model wrote it. */
export type ModelToolCall = ToolCall;

export interface AssistantMessage {
  readonly role: "assistant";
  /** The reply without its reasoning. It is empty when the model only called tools. */
  readonly text: string;
  readonly calls: readonly ModelToolCall[];
  /** The model's reasoning as text, which is saved with the trial. */
  readonly reasoning?: string | undefined;
  /** Provider-specific parts of the reply, such as signed reasoning, which later requests send back unchanged. */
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

/** Requests, tokens and cost. Null means unknown. `input` includes cached tokens and `output` includes reasoning. */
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

/** Adds two usages. A sum is unknown if either part is. */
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

/** Options that make requests match those of a benchmark's own runner. */
export interface RequestStyle {
  /** The reply's calls keep `2.0` apart from 2, in `verbatimArguments`. */
  readonly verbatim?: boolean | undefined;
  /** Earlier calls and `tool_choice` are encoded as LiteLLM encodes them. */
  readonly likeLiteLlm?: boolean | undefined;
}

export interface ModelRequest extends RequestStyle {
  readonly messages: readonly ModelMessage[];
  readonly tools?: readonly ToolSpec[] | undefined;
  /** Asks for a reply that fits this JSON Schema, where the wire format can say so. */
  readonly responseSchema?: { readonly name: string; readonly schema: JsonObject } | undefined;
  /** True for an episode's first request. The model has written nothing yet, so a refusal is never its fault. */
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
  /** The current endpoint, wire format, parameters and prices, for a run's manifest. It holds no secret. */
  readonly settings: JsonObject;
  complete(request: ModelRequest): Promise<Completion>;
  /** Resolves when the endpoint answers and accepts the key. It spends tokens only if there is no free way to check. */
  probe(): Promise<void>;
  /** For a resumed run: adopts the recorded API and output limit, where the config leaves them open. */
  adoptSettings?(recorded: JsonObject): void;
}

/**
 * - `context`: the conversation no longer fits the model.
 * - `output`: the endpoint withheld or could not parse what the model wrote, so the failure is the model's.
 * - `fatal`: it will fail the same way until a person acts (bad key, unknown model, spent quota).
 * - `outage`: anything else, after the retries.
 */
export type ModelErrorKind = "context" | "output" | "fatal" | "outage";

/** A request failed. The message is one line that names the cause and holds no secret. */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    readonly kind: ModelErrorKind,
    /** A stable name for the cause, such as `bad_key`, `unknown_model`, `quota`, `tools_off` or `unreachable`. */
    readonly code: string,
    message: string,
    /** What the failed request cost, if the endpoint reported that. */
    readonly usage?: Usage,
  ) {
    super(message);
  }
}
