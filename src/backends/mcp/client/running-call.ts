// Routes a server's progress, logs and questions to the agent's call that is in progress.
import { randomUUID } from "node:crypto";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { INVALID_REQUEST, messageOf } from "../../../errors/index.js";
import { type JsonObject, objectOf } from "../../../world/index.js";
import type { Question } from "../../caller.js";
import { CUT_KEY, LOG_METHOD } from "../constants.js";

export interface CallListener {
  readonly wantsProgress: boolean;
  /**
   * How long the server has waited for the agent's answers so far. This time doesn't count towards the tool timeout.
   */
  readonly waitedMs: number;
  notify(kind: "progress" | "log", params: JsonObject): void;
  /**
   * Returns the answer, or rejects with the error to send to the server. `signal` aborts when the server stops waiting.
   */
  ask(question: Question, signal: AbortSignal): Promise<JsonObject>;
}

/** The least by which the timeout is extended, so that its timer doesn't spin while a question is open. */
const MIN_EXTENSION_MS = 100;

/** Refuses a server's request that arrives while the agent has no call in progress. */
export async function refuseOutsideCall(): Promise<never> {
  throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Nobody is there to answer.");
}

export class RunningCall {
  /** The last error that the server got in place of an answer. */
  refusal: JsonObject | undefined;
  /** The token is random, so that another call's progress can't be mistaken for this one's. */
  readonly #progressToken: string | undefined;
  readonly #openQuestions = new Set<AbortController>();
  #extendedMs = 0;
  readonly #waitedBefore: number;

  constructor(private readonly listener: CallListener) {
    this.#progressToken = listener.wantsProgress ? randomUUID() : undefined;
    this.#waitedBefore = listener.waitedMs;
  }

  get isWaitingOnAgent(): boolean {
    return this.#openQuestions.size > 0 || this.refusal !== undefined;
  }

  withProgressToken(params: JsonObject | undefined): JsonObject | undefined {
    const progressToken = this.#progressToken;
    return progressToken ? { ...params, _meta: { ...objectOf(params?._meta), progressToken } } : params;
  }

  report(method: string, { progressToken, ...params }: JsonObject): void {
    if (method === LOG_METHOD) this.listener.notify("log", params);
    else if (this.#progressToken && progressToken === this.#progressToken) this.listener.notify("progress", params);
  }

  async ask(question: Question, cancelled: AbortSignal): Promise<JsonObject> {
    const stop = new AbortController();
    this.#openQuestions.add(stop);
    cancelled.addEventListener("abort", () => stop.abort());
    if (cancelled.aborted) stop.abort();
    try {
      if (question.params[CUT_KEY]) throw new ProtocolError(INVALID_REQUEST, "The question is too large to pass on.");
      return await this.listener.ask(question, stop.signal);
    } catch (error) {
      this.refusal = { code: INVALID_REQUEST, message: messageOf(error) };
      throw error;
    } finally {
      this.#openQuestions.delete(stop);
    }
  }

  /**
   * Called at the timeout. Returns how much longer the server may take, to make up for the time that it spent waiting
   * for answers.
   */
  extend(): number {
    const owedMs = this.listener.waitedMs - this.#waitedBefore - this.#extendedMs;
    const moreMs = owedMs > 0 || this.#openQuestions.size > 0 ? Math.max(owedMs, MIN_EXTENSION_MS) : 0;
    this.#extendedMs += moreMs;
    return moreMs;
  }

  /** Withdraws the questions that are still open. */
  end(): void {
    for (const stop of this.#openQuestions) stop.abort();
  }
}
