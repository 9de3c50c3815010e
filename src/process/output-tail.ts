import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";

/**
 * Keeps the last `bytes` that the streams write. The function that it returns gives them on one line, with nothing
 * left that a terminal would obey.
 */
export function keepOutputTail(streams: readonly Readable[], bytes: number): () => string {
  let tail = Buffer.alloc(0);
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      tail = Buffer.concat([tail, chunk.subarray(-bytes)]).subarray(-bytes);
    });
  }
  return () =>
    stripVTControlCharacters(tail.toString())
      .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
      .trim();
}
