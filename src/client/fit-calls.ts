// Keeps an agent's calls and text within a server's limits, so that its mistakes never cause a protocol error.
import { type CallRequest, EPISODE_LIMITS } from "../episode/index.js";
import { argumentsToWrite } from "../events/index.js";
import { jsonByteLength } from "../files/index.js";
import type { WireCall } from "../protocol/index.js";
import { deeperThan } from "../world/index.js";

/**
 * The one refused call that replaces a batch of `calls` calls over the limit. It keeps the first call's name and id.
 */
export function batchRefusalOf<Call extends CallRequest>(first: Call, calls: number, limit: number): Call {
  const parseError = `This turn held ${calls} calls, and the limit is ${limit}. None of them was run.`;
  return { ...first, arguments: {}, verbatimArguments: undefined, parseError };
}

/** The refused call that replaces a batch if it is over the limit, or undefined if it is not. */
export function refusalIfTooManyCalls<Call extends CallRequest>(
  calls: readonly Call[],
  limit: number,
): Call | undefined {
  const [first] = calls;
  if (!first || calls.length <= limit) return undefined;
  return batchRefusalOf(first, calls.length, limit);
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

/** The bytes and the levels of nesting that a frame adds around its calls or its text. */
const ENVELOPE_BYTES = 128;
const ENVELOPE_DEPTH = 4;
const MAX_NAME_LENGTH = 256;

/** A character of JSON text takes at most this many bytes. */
const MAX_CHARACTER_BYTES = 6;

export const payloadBytesOf = ({ frameBytes }: FrameLimits): number => frameBytes - ENVELOPE_BYTES;

function wireCall(call: CallRequest): WireCall {
  return { name: call.name, arguments: argumentsToWrite(call), call_id: call.id, parse_error: call.parseError };
}

/**
 * Converts calls for the wire. A call that doesn't fit in a frame becomes one that the server answers with a tool
 * error, so that the mistake stays the agent's and the episode goes on.
 */
export function fitCalls(calls: readonly CallRequest[], limits: FrameLimits): WireCall[] {
  const refuse = (call: CallRequest, problem: string): WireCall =>
    wireCall({
      name: call.name.slice(0, MAX_NAME_LENGTH),
      id: call.id?.slice(0, MAX_NAME_LENGTH),
      arguments: {},
      parseError: `The arguments ${problem}.`,
    });
  const tooLarge = `are too large: one turn's calls may hold ${payloadBytesOf(limits)} bytes`;
  const maxDepth = limits.jsonDepth - ENVELOPE_DEPTH;
  const batchRefusal = refusalIfTooManyCalls(calls, limits.batchCalls);
  let room = payloadBytesOf(limits);
  const fitted = (batchRefusal ? [batchRefusal] : calls).map((call) => {
    let wire = deeperThan(call.arguments, maxDepth)
      ? refuse(call, `nest more than ${maxDepth} levels deep`)
      : wireCall(call);
    if (jsonByteLength(wire) >= room) wire = refuse(call, tooLarge);
    room -= jsonByteLength(wire) + 1;
    return wire;
  });
  // Refused calls take room too, so the batch may still not fit.
  return room >= 0 || !calls[0] ? fitted : [refuse(calls[0], `${tooLarge}, so none was run`)];
}

/** Cuts text to at most `room` bytes of JSON. It keeps both ends, since the mark that ends an episode comes last. */
export function fitText(text: string, room: number): string {
  if (text.length * MAX_CHARACTER_BYTES < room || jsonByteLength(text) <= room) return text;
  const half = Math.floor(room / MAX_CHARACTER_BYTES / 2) - 4;
  return half > 0 ? `${text.slice(0, half)} […] ${text.slice(-half)}` : "";
}
