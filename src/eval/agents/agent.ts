import type { ToolSpec } from "../../backends/index.js";
import type { CallRequest, Episode, Step } from "../../episode/index.js";
import type { Message } from "../../events/index.js";
import type { Model, RequestStyle } from "../../models/index.js";
import type { AgentKind } from "../../runs/index.js";
import type { EpisodeRules, Task } from "../../scenario/index.js";
import type { JsonObject } from "../../world/index.js";
import type { AgentLog } from "./agent-log.js";

/** What an agent starts from. */
export interface Opening {
  /** The system messages, in order. */
  readonly prompts: readonly string[];
  readonly tools: readonly ToolSpec[];
  /** The conversation so far, which ends with the request. */
  readonly history: readonly Message[];
}

/** An episode from the agent's side, in this process or on a server. */
export interface AgentHandle {
  readonly opening: Opening;
  readonly contextOverflow: EpisodeRules["contextOverflow"];
  readonly requestStyle: RequestStyle;
  /** The most calls that one turn may hold. */
  readonly batchCalls: number;
  /** For agents that need the episode itself. Absent on a server. */
  readonly local?: { readonly episode: Episode; readonly task: Task } | undefined;
  /** `aside` is the text that came with the calls. */
  call(requests: readonly CallRequest[], aside?: string): Promise<Step>;
  say(text: string): Promise<Step>;
  /** Has the episode graded as it stands. */
  finish(reason: string): Promise<Step>;
}

/** Something that plays one episode at a time, and many side by side. */
export interface Agent {
  /** Its name in a run. */
  readonly id: string;
  readonly kind: AgentKind;
  /** For the manifest. Holds no secret. */
  readonly settings: JsonObject;
  /** Its own system prompt. The environment puts it before the scenario's. */
  readonly instructions?: { readonly text: string; readonly file?: string | undefined } | undefined;
  /** It needs `Seat.local`. */
  readonly inProcessOnly?: boolean;
  /** Its episodes convert mistyped arguments by the schema. */
  readonly coerceArguments?: boolean;
  /** The endpoint to try before a run. */
  readonly model?: Model;
  /** For an agent without a `model`. Called before a run; throws `InputError` if no trial could be played. */
  preflight?(): Promise<void>;
  /**
   * Plays until the episode ends; one that is left open is graded as it stands. An agent's own mistakes never throw:
   * whatever does is an infrastructure failure, the provider's unless it is a `StageError`. Stops when `signal` aborts.
   */
  play(seat: AgentHandle, log: AgentLog, signal: AbortSignal): Promise<void>;
}
