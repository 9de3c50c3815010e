import { TimeSlice } from "../../process/index.js";
import { isJsonObject, shortJsonBytes, stringifyJson } from "../../world/index.js";

/**
 * How deep a value is split into pieces: far enough to reach a frame's transcript. One message is small enough, given
 * the limits.
 */
const SPLIT_DEPTH = 4;
const CHUNK_LENGTH = 2 ** 16;

/** A value's JSON text, in pieces. */
function* pieces(value: unknown, depth: number): Generator<string> {
  if (depth > 0 && Array.isArray(value)) {
    yield "[";
    for (const [at, item] of value.entries()) yield `${at ? "," : ""}${stringifyJson(item) ?? "null"}`;
    yield "]";
  } else if (depth > 0 && isJsonObject(value)) {
    yield "{";
    let comma = "";
    for (const [key, member] of Object.entries(value)) {
      if (member === undefined) continue;
      yield `${comma}${JSON.stringify(key)}:`;
      yield* pieces(member, depth - 1);
      comma = ",";
    }
    yield "}";
  } else yield stringifyJson(value);
}

/** Returns a buffer whose last `size` bytes are to be filled. A header may come before them. */
type Allocate = (size: number) => Buffer;

async function encodeInSlices(value: object, allocate: Allocate): Promise<Buffer> {
  const slice = new TimeSlice();
  const chunks: Buffer[] = [];
  let text = "";
  for (const piece of pieces(value, SPLIT_DEPTH)) {
    text += piece;
    if (text.length < CHUNK_LENGTH) continue;
    chunks.push(Buffer.from(text));
    text = "";
    if (slice.isOver) await slice.next();
  }
  chunks.push(Buffer.from(text));
  // Fresh memory is slow to touch, so the copy is sliced too.
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const bytes = allocate(size);
  let at = bytes.length - size;
  for (const chunk of chunks) {
    at += chunk.copy(bytes, at);
    if (slice.isOver) await slice.next();
  }
  return bytes;
}

/**
 * Encodes plain data as JSON. A transcript can hold megabytes, so a long value is encoded in time slices that let other
 * work run. The value must not change until the promise resolves.
 */
export function encodeJson(value: object, allocate: Allocate = Buffer.allocUnsafe): Buffer | Promise<Buffer> {
  const json = shortJsonBytes(value);
  if (!json) return encodeInSlices(value, allocate);
  const bytes = allocate(json.length);
  bytes.set(json, bytes.length - json.length);
  return bytes;
}
