// Tracks the running calls of one world's clients, so that an answer, a cancellation or a follow-up request finds its
// call.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { jsonByteLength } from "../../../files/index.js";
import { type Json, objectOf } from "../../../world/index.js";
import type { Caller, QuestionRound } from "../../caller.js";
import { CANCEL_METHOD } from "../constants.js";
import { type CallAnswer, type CallHost, ClientCall, type ToolCallRequest } from "./client-call.js";
import { type ClientProfile, ClientSessions, updateProfile } from "./client-profile.js";

const MAX_PARKED_ROUNDS = 128;
const MAX_PARKED_BYTES = 4 * 2 ** 20;

interface ParkedRound {
  readonly call: ClientCall;
  readonly round: QuestionRound;
  readonly bytes: number;
}

export class ClientCalls implements CallHost {
  readonly pendingQuestions: CallHost["pendingQuestions"] = new Map();
  readonly sessions = new ClientSessions();
  readonly #running = new Set<ClientCall>();
  /** The rounds that clients of 2026-07-28 have been asked, by their `requestState`, oldest first. */
  readonly #parked = new Map<string, ParkedRound>();

  constructor(readonly maxResultBytes: number) {}

  /**
   * Looks at each message before the SDK does. Returns true for an answer to one of our questions, which the SDK must
   * not be given.
   */
  intercept(given: unknown, profile: ClientProfile): boolean {
    const message = objectOf(given);
    const { id, method, result, params } = message;
    updateProfile(profile, message);
    if (method === CANCEL_METHOD) {
      for (const call of this.#running) {
        if (call.request.profile === profile && call.request.id === objectOf(params).requestId) call.cancel();
      }
    }
    const onAnswer = method === undefined ? this.pendingQuestions.get(id) : undefined;
    if (onAnswer && this.pendingQuestions.delete(id)) onAnswer(result as Json | undefined);
    return onAnswer !== undefined;
  }

  /** Answers a `tools/call`. `run` makes the call, unless the request only brings answers to one that is running. */
  async serve(request: ToolCallRequest, run: (caller: Caller) => Promise<CallToolResult>): Promise<CallAnswer> {
    const { call, round } = this.#parkedFor(request) ?? {};
    const continues = call && round && (call.takeAnswers(round, request.inputResponses) || !round.resumable);
    // A `requestState` can be used once. It stays valid only if an answer was missing, and the same questions are then
    // asked again.
    if (round && !call?.isAsking(round)) this.#parked.delete(request.requestState as string);
    return (continues ? call : this.#start(request, round, run)).answer(request);
  }

  /** Cancels the open questions of all running calls. It is for when no client is left to answer. */
  cancelAll(): void {
    for (const call of this.#running) call.cancel();
  }

  park(call: ClientCall, round: QuestionRound): string {
    const requestState = randomUUID();
    const bytes = jsonByteLength([round, call.request.args]);
    let held = bytes;
    for (const [newer, [state, older]] of [...this.#parked].reverse().entries()) {
      held += older.bytes;
      if (held > MAX_PARKED_BYTES || newer + 1 >= MAX_PARKED_ROUNDS) this.#parked.delete(state);
    }
    this.#parked.set(requestState, { call, round, bytes });
    // Another call is queued behind this one, and the client may not answer anything until that call has returned too.
    if (this.#running.size > 1) queueMicrotask(() => call.yieldIfResumable());
    return requestState;
  }

  #parkedFor({ requestState, name, args }: ToolCallRequest): ParkedRound | undefined {
    if (requestState === undefined) return undefined;
    const parked = this.#parked.get(requestState as string);
    // With other arguments, the log would show one call while the server finished another.
    if (parked?.call.request.name === name && isDeepStrictEqual(parked.call.request.args, args)) return parked;
    const message = "The requestState is unknown, used up, or from a call with another tool or other arguments.";
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }

  #start(
    request: ToolCallRequest,
    resumedRound: QuestionRound | undefined,
    run: (caller: Caller) => Promise<CallToolResult>,
  ): ClientCall {
    for (const other of this.#running) other.yieldIfResumable();
    const call = new ClientCall(this, request, resumedRound, run);
    const end = (): boolean => this.#running.delete(call);
    this.#running.add(call);
    call.outcome.then(end, end);
    return call;
  }
}
