// The calls that clients have made of one world's tools, for the messages that come back to a call in its middle.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { jsonBytes } from "../../../files/index.js";
import { type Json, objectOf } from "../../../world/index.js";
import type { Caller, QuestionRound } from "../../caller.js";
import { CANCEL_METHOD } from "../client/index.js";
import { type CallAnswer, type CallHost, type CallRequest, ClientCall } from "./client-call.js";
import { type ClientProfile, ClientSessions, learn } from "./client-profile.js";

const MAX_PARKED = 128;
const MAX_PARKED_BYTES = 4 * 2 ** 20;

interface Parked {
  readonly call: ClientCall;
  readonly round: QuestionRound;
  readonly bytes: number;
}

export class ClientCalls implements CallHost {
  readonly awaited: CallHost["awaited"] = new Map();
  readonly sessions = new ClientSessions();
  readonly #running = new Set<ClientCall>();
  /** The rounds that clients of 2026-07-28 have been asked, by their `requestState`, oldest first. */
  readonly #parked = new Map<string, Parked>();

  constructor(readonly resultBytes: number) {}

  /** Sees each message before the SDK does. True for an answer to one of our requests, which the SDK has no use for. */
  hear(given: unknown, profile: ClientProfile): boolean {
    const message = objectOf(given);
    const { id, method, result, params } = message;
    learn(profile, message);
    if (method === CANCEL_METHOD) {
      for (const call of this.#running) {
        if (call.request.profile === profile && call.request.id === objectOf(params).requestId) call.cancel();
      }
    }
    const take = method === undefined ? this.awaited.get(id) : undefined;
    if (take && this.awaited.delete(id)) take(result as Json | undefined);
    return take !== undefined;
  }

  /** Answers a `tools/call`. `run` makes the call, unless the request only brings answers to one that is running. */
  async serve(request: CallRequest, run: (caller: Caller) => Promise<CallToolResult>): Promise<CallAnswer> {
    const { call, round } = this.#parkedFor(request) ?? {};
    const goesOn = call && round && (call.take(round, request.inputResponses) || !round.resumable);
    // A state leads back once. It stays when an answer is missing, and the same questions are put again.
    if (round && !call?.isAsking(round)) this.#parked.delete(request.requestState as string);
    return (goesOn ? call : this.#start(request, round, run)).answer(request);
  }

  /** Gives up the questions of the running calls, when no client is left to answer. */
  cancelAll(): void {
    for (const call of this.#running) call.cancel();
  }

  park(call: ClientCall, round: QuestionRound): string {
    const requestState = randomUUID();
    const bytes = jsonBytes([round, call.request.written]);
    let held = bytes;
    for (const [newer, [state, older]] of [...this.#parked].reverse().entries()) {
      held += older.bytes;
      if (held > MAX_PARKED_BYTES || newer + 1 >= MAX_PARKED) this.#parked.delete(state);
    }
    this.#parked.set(requestState, { call, round, bytes });
    // Another call is waiting its turn, and its client may answer nothing until that one has returned too.
    if (this.#running.size > 1) queueMicrotask(() => call.giveWay());
    return requestState;
  }

  #parkedFor({ requestState, name, written }: CallRequest): Parked | undefined {
    if (requestState === undefined) return undefined;
    const parked = this.#parked.get(requestState as string);
    // With other arguments, the log would show one call while the server finished another.
    if (parked?.call.request.name === name && isDeepStrictEqual(parked.call.request.written, written)) return parked;
    const message = "The requestState is unknown, used up, or from a call with another tool or other arguments.";
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }

  #start(
    request: CallRequest,
    resumes: QuestionRound | undefined,
    run: (caller: Caller) => Promise<CallToolResult>,
  ): ClientCall {
    for (const other of this.#running) other.giveWay();
    const call = new ClientCall(this, request, resumes, run);
    const end = (): boolean => this.#running.delete(call);
    this.#running.add(call);
    call.outcome.then(end, end);
    return call;
  }
}
