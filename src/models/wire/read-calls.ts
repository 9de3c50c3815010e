import { holdsInfinity } from "../../backends/index.js";
import { messageOf } from "../../errors/index.js";
import { keptVerbatim } from "../../events/index.js";
import { jsonBytes } from "../../files/index.js";
import {
  deeperThan,
  isJsonObject,
  maxExactNumbers,
  noteNumberTypes,
  parseJson,
  stringifyJson,
} from "../../world/index.js";
import type { ModelRequest, ModelToolCall } from "../model.js";
import { wireName } from "./names.js";
import { textOf, type WireCall } from "./wire-format.js";

/** A turn's calls travel to the environment in one frame of 1 MiB and 64 levels, which needs some of both itself. */
const TURN_BYTES = 2 ** 20 - 2 ** 17;
const DEEPEST_ARGUMENTS = 56;

const LONGEST_NAME = 128;
const LONGEST_ID = 256;
const LONGEST_RAW = 16_384;

type Arguments = Pick<ModelToolCall, "arguments" | "parseError" | "rawArguments" | "verbatimArguments">;

/** Gives every call a unique id and arguments that are safe to run, send and store. Never throws. */
export function readCalls(
  calls: readonly WireCall[],
  { messages, tools = [], verbatim }: ModelRequest,
): ModelToolCall[] {
  if (calls.length === 0) return [];
  const used = new Set(
    messages.flatMap((message) => (message.role === "assistant" ? message.calls.map(({ id }) => id) : [])),
  );
  const names = new Map(tools.map(({ name }) => [wireName(name), name]));
  let room = TURN_BYTES;
  return calls.map((call) => {
    let id = textOf(call.id);
    // Nine alphanumerics, the one form that every server takes.
    for (let serial = used.size + 1; !id.trim() || id.length > LONGEST_ID || used.has(id); serial++) {
      id = `call${serial.toString(36).padStart(5, "0")}`;
    }
    used.add(id);
    const name = textOf(call.name).slice(0, LONGEST_NAME);
    const read = readArguments(call.arguments, verbatim, room);
    // Only one form of the arguments travels.
    room -= jsonBytes({ ...read, verbatimArguments: undefined });
    return { id, name: names.get(name) ?? name, ...read };
  });
}

/**
 * Arguments as a model wrote them: an object, its JSON text, or nothing. `verbatim` keeps `2.0` apart from 2, and
 * `room` is the bytes that they may take.
 */
export function readArguments(written: unknown, verbatim = false, room = TURN_BYTES): Arguments {
  const refuse = (problem: string): Arguments => ({
    arguments: {},
    parseError: `The arguments ${problem}.`,
    rawArguments: rawText(written)?.slice(0, Math.max(0, Math.min(LONGEST_RAW, room / 8))),
  });
  let value = written;
  if (typeof written === "string") {
    try {
      value = written.trim() ? parseJson(written, maxExactNumbers()) : null;
      if (verbatim) noteNumberTypes(value, written, maxExactNumbers());
    } catch (error) {
      if (error instanceof RangeError) return refuse(`hold ${error.message}`);
      return refuse(`are not valid JSON: ${messageOf(error)}`);
    }
  }
  if (value === null || value === undefined) return { arguments: {} };
  if (!isJsonObject(value)) return refuse("must be a JSON object");
  if (deeperThan(value, DEEPEST_ARGUMENTS)) return refuse(`nest more than ${DEEPEST_ARGUMENTS} levels deep`);
  if (holdsInfinity(value)) return refuse("hold a number that is too large");
  if (jsonBytes(value) > Math.max(room, 2))
    return refuse(`are too large: one turn's calls may hold ${TURN_BYTES} bytes`);
  return verbatim ? keptVerbatim(value) : { arguments: value };
}

function rawText(written: unknown): string | undefined {
  if (typeof written === "string") return written;
  return deeperThan(written, 10 * DEEPEST_ARGUMENTS) ? undefined : stringifyJson(written);
}
