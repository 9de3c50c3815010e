// Validates the tool calls in a model's reply. Bad arguments become an error that the agent can read.
import { holdsInfinity } from "../../backends/index.js";
import { messageOf } from "../../errors/index.js";
import { keepVerbatim } from "../../events/index.js";
import { jsonByteLength } from "../../files/index.js";
import {
  deeperThan,
  isJsonObject,
  maxExactNumbers,
  noteNumberTypes,
  parseJson,
  stringifyJson,
} from "../../world/index.js";
import type { ModelRequest, ModelToolCall } from "../model.js";
import { textOf, type WireCall, wireName } from "./wire-format.js";

/** A turn's calls go to the environment in one frame of at most 1 MiB and 64 levels. These leave room for the rest. */
const MAX_TURN_BYTES = 2 ** 20 - 2 ** 17;
const MAX_ARGUMENT_DEPTH = 56;

const MAX_NAME_LENGTH = 128;
const MAX_ID_LENGTH = 256;
const MAX_RAW_ARGUMENTS_LENGTH = 16_384;

type ParsedArguments = Pick<ModelToolCall, "arguments" | "parseError" | "rawArguments" | "verbatimArguments">;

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
  let bytesLeft = MAX_TURN_BYTES;
  return calls.map((call) => {
    let id = textOf(call.id);
    // A replacement id is nine letters and digits, the only form that every server accepts.
    for (let serial = used.size + 1; !id.trim() || id.length > MAX_ID_LENGTH || used.has(id); serial++) {
      id = `call${serial.toString(36).padStart(5, "0")}`;
    }
    used.add(id);
    const name = textOf(call.name).slice(0, MAX_NAME_LENGTH);
    const parsed = readArguments(call.arguments, verbatim, bytesLeft);
    // Either `arguments` or `verbatimArguments` is sent, so only one of them is counted.
    bytesLeft -= jsonByteLength({ ...parsed, verbatimArguments: undefined });
    return { id, name: names.get(name) ?? name, ...parsed };
  });
}

/**
 * Parses arguments as a model wrote them: an object, its JSON text, or nothing. `verbatim` keeps `2.0` apart from 2.
 */
export function readArguments(written: unknown, verbatim = false, maxBytes = MAX_TURN_BYTES): ParsedArguments {
  const refuse = (problem: string): ParsedArguments => ({
    arguments: {},
    parseError: `The arguments ${problem}.`,
    rawArguments: rawText(written)?.slice(0, Math.max(0, Math.min(MAX_RAW_ARGUMENTS_LENGTH, maxBytes / 8))),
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
  if (deeperThan(value, MAX_ARGUMENT_DEPTH)) return refuse(`nest more than ${MAX_ARGUMENT_DEPTH} levels deep`);
  if (holdsInfinity(value)) return refuse("hold a number that is too large");
  if (jsonByteLength(value) > Math.max(maxBytes, 2))
    return refuse(`are too large: one turn's calls may hold ${MAX_TURN_BYTES} bytes`);
  return verbatim ? keepVerbatim(value) : { arguments: value };
}

function rawText(written: unknown): string | undefined {
  if (typeof written === "string") return written;
  return deeperThan(written, 10 * MAX_ARGUMENT_DEPTH) ? undefined : stringifyJson(written);
}
