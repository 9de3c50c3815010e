// Ties what a server reports and asks to the call of the agent's that is running.
import { randomUUID } from "node:crypto";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { INVALID_REQUEST, messageOf } from "../../../errors/index.js";
import { type JsonObject, objectOf } from "../../../world/index.js";
import type { Question } from "../../caller.js";
import { CUT_KEY, LOG_METHOD } from "./parse-message.js";

export interface CallListener {
  readonly wantsProgress: boolean;
  /** How long the server has waited for answers so far. That time is not the server's. */
  readonly waitedMs: number;
  notify(kind: "progress" | "log", params: JsonObject): void;
  /** Rejects with the error that the server is to get. `signal` aborts when it wants no answer any more. */
  ask(question: Question, signal: AbortSignal): Promise<JsonObject>;
}

/** A wait that is still going on is looked at no more often than this. */
const MIN_EXTENSION_MS = 100;

/** For a request that comes while no call of the agent's runs. */
export async function refuseUnasked(): Promise<never> {
  throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Nobody is there to answer.");
}

export class RunningCall {
  /** The last error that the server got in place of an answer. */
  refusal: JsonObject | undefined;
  /** Random, so that no other call's progress is taken for this one's. */
  readonly #progressToken: string | undefined;
  readonly #open = new Set<AbortController>();
  #extendedMs = 0;
  readonly #waitedBefore: number;

  constructor(private readonly listener: CallListener) {
    this.#progressToken = listener.wantsProgress ? randomUUID() : undefined;
    this.#waitedBefore = listener.waitedMs;
  }

  get isHeld(): boolean {
    return this.#open.size > 0 || this.refusal !== undefined;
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
    this.#open.add(stop);
    cancelled.addEventListener("abort", () => stop.abort());
    if (cancelled.aborted) stop.abort();
    try {
      if (question.params[CUT_KEY]) throw new ProtocolError(INVALID_REQUEST, "The question is too large to pass on.");
      return await this.listener.ask(question, stop.signal);
    } catch (error) {
      this.refusal = { code: INVALID_REQUEST, message: messageOf(error) };
      throw error;
    } finally {
      this.#open.delete(stop);
    }
  }

  /** How much longer the server may take, once its time is up, for the time that it has spent waiting for answers. */
  extend(): number {
    const owedMs = this.listener.waitedMs - this.#waitedBefore - this.#extendedMs;
    const moreMs = owedMs > 0 || this.#open.size > 0 ? Math.max(owedMs, MIN_EXTENSION_MS) : 0;
    this.#extendedMs += moreMs;
    return moreMs;
  }

  /** Withdraws the questions that are still open. */
  end(): void {
    for (const stop of this.#open) stop.abort();
  }
}
