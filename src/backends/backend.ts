import { didYouMean, quote } from "../errors/index.js";
import type { AskedQuestion, ToolFailure } from "../events/index.js";
import type { Effect, JsonObject } from "../world/index.js";
import type { Caller } from "./caller.js";

/** A tool as an agent sees it, and how the episode treats it. */
export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  /** The tool is known to change nothing. */
  readonly readOnly?: boolean;
}

export interface ToolOutput {
  /** What the agent reads: the result, or why the call was refused. */
  readonly content: string;
  readonly error?: ToolFailure | undefined;
  /** What this call changed, where the backend can tell. Private. */
  readonly effects?: readonly Effect[] | undefined;
  /** What the tool asked its caller, if it did. */
  readonly questions?: readonly AskedQuestion[] | undefined;
}

/**
 * One episode's tools and state. A mistake of the agent's comes back as a `ToolOutput` with `error`;
 * whatever is thrown is an infrastructure failure. Calls never overlap.
 */
export interface Backend {
  readonly tools: readonly ToolSpec[];
  call(name: string, args: JsonObject): ToolOutput | Promise<ToolOutput>;
  /** Names the MCP client that makes the calls from now on, or none. Absent where no tool is a server's. */
  readonly relayTo?: (caller: Caller | undefined) => void;
  /** The difference between the state at the start and now. With `last`, no call follows, so servers may be stopped. */
  effects(options?: { readonly last?: boolean }): readonly Effect[] | Promise<readonly Effect[]>;
  /** The episode's placeholders, by their names without the `$`. Private. Absent where there is no server. */
  readonly placeholders?: Readonly<Record<string, string>>;
  /** Fills the placeholders in an argument of the task's own solution. Never for an agent's text. */
  readonly fill?: (text: string, tool: string) => string;
  /** An independent copy. Absent when the state lives in another process. */
  fork?(): Backend;
  /** Releases every process, connection and scratch folder. Never throws; may be called twice, and during a call. */
  close(): void | Promise<void>;
}

export function toolNotFound(name: string, tools: readonly ToolSpec[]): ToolOutput {
  const names = tools.map((tool) => tool.name);
  return { content: `There is no tool named ${quote(name)}.${didYouMean(name, names)}`, error: "tool_not_found" };
}

export function invalidArguments(name: string, complaint: string): ToolOutput {
  return { content: `Invalid arguments for ${name}. ${complaint}`, error: "invalid_args" };
}
