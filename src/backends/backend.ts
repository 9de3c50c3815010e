import { didYouMean, quote } from "../errors/index.js";
import type { AskedQuestion, ToolFailure } from "../events/index.js";
import type { Effect, JsonObject } from "../world/index.js";
import type { Caller } from "./caller.js";

/** A tool as the agent sees it in the list of tools. */
export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  /** True if the tool is known to change nothing. */
  readonly readOnly?: boolean;
}

export interface ToolOutput {
  /** What the agent reads: the result, or why the call was refused. */
  readonly content: string;
  readonly error?: ToolFailure | undefined;
  /** What this call changed, if the backend can tell. It is private. */
  readonly effects?: readonly Effect[] | undefined;
  /** The questions that the tool asked its caller during the call, if any. */
  readonly questions?: readonly AskedQuestion[] | undefined;
}

/**
 * One episode's tools and state. An agent's mistake comes back as a `ToolOutput` with `error`, and anything that is
 * thrown is an infrastructure failure. Calls never overlap.
 */
export interface Backend {
  readonly tools: readonly ToolSpec[];
  call(name: string, args: JsonObject): ToolOutput | Promise<ToolOutput>;
  /**
   * Sets the MCP client that receives progress, logs and questions from later calls. A backend without MCP servers
   * lacks this function.
   */
  readonly relayTo?: (caller: Caller | undefined) => void;
  /**
   * The difference between the state at the start and now. `last` promises that no call follows, so the servers may be
   * stopped.
   */
  effects(options?: { readonly last?: boolean }): readonly Effect[] | Promise<readonly Effect[]>;
  /**
   * The values of the episode's placeholders, by their names without the `$`. They are private, and absent if there is
   * no server.
   */
  readonly placeholders?: Readonly<Record<string, string>>;
  /** Fills the placeholders in an argument of the task's own solution. It must never be applied to an agent's text. */
  readonly fill?: (text: string, tool: string) => string;
  /** Makes an independent copy. A backend whose state lives in another process lacks this method. */
  fork?(): Backend;
  /**
   * Releases every process, connection and scratch folder. It never throws, and may be called twice or during a call.
   */
  close(): void | Promise<void>;
}

export function toolNotFound(name: string, tools: readonly ToolSpec[]): ToolOutput {
  const names = tools.map((tool) => tool.name);
  return { content: `There is no tool named ${quote(name)}.${didYouMean(name, names)}`, error: "tool_not_found" };
}

export function invalidArguments(name: string, problem: string): ToolOutput {
  return { content: `Invalid arguments for ${name}. ${problem}`, error: "invalid_args" };
}
