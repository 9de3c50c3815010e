import type { ToolSpec } from "../../backends/index.js";
import type { CallRequest, Episode, Step } from "../../episode/index.js";
import type { Message } from "../../events/index.js";
import type { Model, RequestStyle } from "../../models/index.js";
import type { AgentKind } from "../../runs/index.js";
import type { EpisodeRules, Task } from "../../scenario/index.js";
import type { JsonObject } from "../../world/index.js";
import type { AgentLog } from "./agent-log.js";

/** What an agent is given at the start of an episode. */
export interface Opening {
  /** The system messages, in order. */
  readonly prompts: readonly string[];
  readonly tools: readonly ToolSpec[];
  /** The conversation so far, which ends with the request. */
  readonly history: readonly Message[];
}

/** The agent's interface to one episode, which may run in this process or on a server. */
export interface AgentHandle {
  readonly opening: Opening;
  readonly contextOverflow: EpisodeRules["contextOverflow"];
  readonly requestStyle: RequestStyle;
  /** The most calls that one turn may hold. */
  readonly batchCalls: number;
  /** The episode itself, for agents that need it. It is absent when the episode runs on a server. */
  readonly local?: { readonly episode: Episode; readonly task: Task } | undefined;
  /** Runs a batch of calls. `text` is what the model wrote beside them. */
  call(requests: readonly CallRequest[], text?: string): Promise<Step>;
  say(text: string): Promise<Step>;
  /** Ends the episode, and has it graded in its current state. */
  finish(reason: string): Promise<Step>;
}

/** A model, script, function, program or service that plays episodes. `play` may be called many times at once. */
export interface Agent {
  /** Its name in a run. */
  readonly id: string;
  readonly kind: AgentKind;
  /** The settings that the manifest records. They hold no secret. */
  readonly settings: JsonObject;
  /** Its own system prompt. The environment puts it before the scenario's. */
  readonly instructions?: { readonly text: string; readonly file?: string | undefined } | undefined;
  /** True if it needs `AgentHandle.local`, and so can't play on a server. */
  readonly inProcessOnly?: boolean;
  /** If true, its episodes convert arguments of the wrong type to the type in the tool's schema. */
  readonly coerceArguments?: boolean;
  /** The model behind it, which the preflight tries before a run. */
  readonly model?: Model;
  /** The preflight of an agent that has no `model`. Throws `InputError` if no trial could be played. */
  preflight?(): Promise<void>;
  /**
   * Plays until the episode ends or `signal` aborts. An episode that is left open is graded in its current state. An
   * agent's own mistakes never throw, so any error is an infrastructure failure. It is put down to the provider unless
   * it is a `StageError`.
   */
  play(handle: AgentHandle, log: AgentLog, signal: AbortSignal): Promise<void>;
}
