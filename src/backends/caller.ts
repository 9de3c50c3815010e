// The interface between an MCP server's tool and an agent that is itself an MCP client. It carries what an episode's
// text can't: progress, logs, the tool's questions, and content other than text.
import type { JsonObject } from "../world/index.js";

/** The MCP client capabilities that let a tool ask its caller a question, each with its JSON-RPC method. */
export const QUESTION_METHODS = {
  elicitation: "elicitation/create",
  sampling: "sampling/createMessage",
  roots: "roots/list",
} as const;
export type QuestionKind = keyof typeof QUESTION_METHODS;
export const QUESTION_KINDS = Object.keys(QUESTION_METHODS) as QuestionKind[];

export interface Question extends JsonObject {
  readonly method: string;
  readonly params: JsonObject;
}

/** The questions that a tool asks at one time, by key. */
export interface QuestionRound {
  readonly questions: Readonly<Record<string, Question>>;
  /**
   * Set when the server has returned the questions as its result and is not waiting, so a later call can bring the
   * answers. `requestState` is the server's own, and is never sent to the agent.
   */
  readonly resumable?: { readonly requestState?: string | undefined } | undefined;
}

/** A tool's result with all its content, not only its text. */
export interface FullResult {
  /**
   * The result as text. The agent gets the other fields only if the episode answers the call with exactly this text.
   */
  readonly text: string;
  readonly content?: readonly JsonObject[] | undefined;
  readonly structuredContent?: JsonObject[string];
  /** The capabilities that the failed call needed and the agent did not declare. */
  readonly missingCapabilities?: readonly QuestionKind[] | undefined;
}

/** The MCP client that made one call. */
export interface Caller {
  /** The kinds of question that the client has declared it can answer. */
  readonly questionKinds: readonly QuestionKind[];
  readonly wantsProgress: boolean;
  /** The lowest log level that the client has asked for, if any. */
  readonly logLevel: string | undefined;
  /** If a result's JSON is larger than this, the client gets only its text. */
  readonly maxResultBytes: number;
  /** The questions from an earlier call, if this call brings their answers. */
  readonly resumedRound: QuestionRound | undefined;
  progress(params: JsonObject): void;
  log(params: JsonObject): void;
  /**
   * Asks the client, and returns its unchecked answers by the questions' keys. Returns undefined if the client has gone
   * or `signal` aborts.
   */
  ask(round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined>;
  setFullResult(result: FullResult): void;
}
