import { type CallRequest, EPISODE_LIMITS } from "../episode/index.js";
import { argumentsToWrite } from "../events/index.js";
import { jsonBytes } from "../files/index.js";
import type { WireCall } from "../protocol/index.js";
import { deeperThan } from "../world/index.js";

/** The first of too many calls, as the refusal of them all. */
export function refusedBatch<Call extends CallRequest>(first: Call, calls: number, limit: number): Call {
  const parseError = `This turn held ${calls} calls, and the limit is ${limit}. None of them was run.`;
  return { ...first, arguments: {}, verbatimArguments: undefined, parseError };
}

/** For a batch past the limit, the one refused call that stands for it. */
export function tooManyCalls<Call extends CallRequest>(calls: readonly Call[], limit: number): Call | undefined {
  const [first] = calls;
  if (!first || calls.length <= limit) return undefined;
  return refusedBatch(first, calls.length, limit);
}

/** What a server accepts in one frame. */
export interface FrameLimits {
  /** Default: 1 MiB. */
  readonly frameBytes: number;
  /** Default: 64. */
  readonly jsonDepth: number;
  /** Default: 128. */
  readonly batchCalls: number;
}

export const FRAME_LIMITS: FrameLimits = { frameBytes: 2 ** 20, jsonDepth: 64, batchCalls: EPISODE_LIMITS.batchCalls };

/** What a frame takes, around its calls or its text. */
const ENVELOPE_BYTES = 128;
const ENVELOPE_DEPTH = 4;
const LONGEST_NAME = 256;

/** A character of JSON text takes at most this many bytes. */
const WIDEST = 6;

export const roomIn = ({ frameBytes }: FrameLimits): number => frameBytes - ENVELOPE_BYTES;

function wireCall(call: CallRequest): WireCall {
  return { name: call.name, arguments: argumentsToWrite(call), call_id: call.id, parse_error: call.parseError };
}

/**
 * Calls as they go on the wire. One that no frame could carry becomes a call that the server answers with an error,
 * so that the mistake stays the agent's and the episode goes on.
 */
export function fitCalls(calls: readonly CallRequest[], limits: FrameLimits): WireCall[] {
  const refuse = (call: CallRequest, problem: string): WireCall =>
    wireCall({
      name: call.name.slice(0, LONGEST_NAME),
      id: call.id?.slice(0, LONGEST_NAME),
      arguments: {},
      parseError: `The arguments ${problem}.`,
    });
  const tooLarge = `are too large: one turn's calls may hold ${roomIn(limits)} bytes`;
  const deepest = limits.jsonDepth - ENVELOPE_DEPTH;
  const surplus = tooManyCalls(calls, limits.batchCalls);
  let room = roomIn(limits);
  const fitted = (surplus ? [surplus] : calls).map((call) => {
    let wire = deeperThan(call.arguments, deepest)
      ? refuse(call, `nest more than ${deepest} levels deep`)
      : wireCall(call);
    if (jsonBytes(wire) >= room) wire = refuse(call, tooLarge);
    room -= jsonBytes(wire) + 1;
    return wire;
  });
  // Refusals take room too.
  return room >= 0 || !calls[0] ? fitted : [refuse(calls[0], `${tooLarge}, so none was run`)];
}

/** Text of at most `room` bytes as JSON. A cut keeps both ends, since the mark that ends an episode comes last. */
export function fitText(text: string, room: number): string {
  if (text.length * WIDEST < room || jsonBytes(text) <= room) return text;
  const half = Math.floor(room / WIDEST / 2) - 4;
  return half > 0 ? `${text.slice(0, half)} […] ${text.slice(-half)}` : "";
}
