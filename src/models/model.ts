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
