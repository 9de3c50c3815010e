// What passes between a server's tool and an agent that speaks MCP, beside the arguments and the text of the result.
import type { JsonObject } from "../world/index.js";

/** The client capabilities that let a tool ask a question, and the method of each. */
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

/** What a tool asks at one time. */
export interface QuestionRound {
  readonly questions: Readonly<Record<string, Question>>;
  /**
   * Set when the server has returned and waits for nothing, so that a later call can bring the answers.
   * `requestState` is the server's own, and the agent never gets it.
   */
  readonly resumable?: { readonly requestState?: string | undefined } | undefined;
}

/** A result as the server gave it. */
export interface FullResult {
  /** Its text form. The rest is for the agent only if the episode answers the call with this very text. */
  readonly text: string;
  readonly content?: readonly JsonObject[] | undefined;
  readonly structuredContent?: JsonObject[string];
  /** The call failed for want of these, which the agent did not declare. */
  readonly lacking?: readonly QuestionKind[] | undefined;
}

/** The MCP client that made one call. */
export interface Caller {
  /** The questions that it has declared it can answer. */
  readonly answers: readonly QuestionKind[];
  readonly wantsProgress: boolean;
  /** The lowest level of logs that it has asked for, if it has. */
  readonly logLevel: string | undefined;
  /** A result that is larger as JSON reaches it as text. */
  readonly resultBytes: number;
  /** The round of an earlier call that this one goes on from. */
  readonly resumes: QuestionRound | undefined;
  progress(params: JsonObject): void;
  log(params: JsonObject): void;
  /** Its unchecked answers by the questions' keys. Undefined once it has gone, or `signal` has aborted. */
  ask(round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined>;
  keep(result: FullResult): void;
}
