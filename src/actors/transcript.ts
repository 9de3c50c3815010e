import type { ToolFailure } from "../backends/backend.js";
import type { ModelToolCall } from "../models/model.js";

export type ToolCall = ModelToolCall;

export interface ToolResult {
  readonly role: "tool";
  readonly id: string;
  readonly name: string;
  readonly content: string;
  readonly error?: ToolFailure | undefined;
  /** The result worded as a message to the user, for tools that answer the user directly. */
  readonly directResponse?: string | undefined;
}

/** One entry of an episode's conversation. Public: the agent has seen or written all of it. */
export type Message =
  | { readonly role: "user" | "assistant"; readonly text: string }
  | { readonly role: "calls"; readonly calls: readonly ToolCall[] }
  | ToolResult;
