import { type JsonObject, parseWithNumberTypes, stringifyJson, withNumberTypes } from "../world/index.js";

export const TOOL_FAILURES = ["tool_not_found", "invalid_args", "execution_error"] as const;

/**
 * The ways in which a call can fail while the episode goes on: by the agent's own mistake or, as an `execution_error`,
 * by an injected fault.
 */
export type ToolFailure = (typeof TOOL_FAILURES)[number];

/** A call as the agent wrote it. */
export interface ToolCall {
  /** Unique within the conversation, whatever the provider sent. */
  readonly id: string;
  readonly name: string;
  /** `{}` when `parseError` is set. */
  readonly arguments: JsonObject;
  /** Why the arguments could not be read; the call is answered with this text and not run. */
  readonly parseError?: string | undefined;
  /** What the agent wrote, kept when the arguments could not be read or were converted to other types. */
  readonly rawArguments?: string | undefined;
  /**
   * The arguments as JSON text, where they hold a number such as `2.0`, which `arguments` has as 2. It is kept only in
   * scenarios that take arguments verbatim.
   */
  readonly verbatimArguments?: string | undefined;
}

type Arguments = Pick<ToolCall, "arguments" | "verbatimArguments">;

/**
 * Returns a call's `arguments` and, if needed, its `verbatimArguments`. `args` must have been through
 * `noteNumberTypes`.
 */
export function keepVerbatim(args: JsonObject): Arguments {
  const text = stringifyJson(withNumberTypes(args));
  return text === stringifyJson(args) ? { arguments: args } : { arguments: args, verbatimArguments: text };
}

/** Returns a call's arguments ready to be written as JSON, so that a `2.0` that was kept is written as a float. */
export function argumentsToWrite({ arguments: args, verbatimArguments }: Arguments): JsonObject {
  return verbatimArguments === undefined ? args : parseWithNumberTypes(verbatimArguments);
}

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
