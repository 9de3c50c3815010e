import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";

export interface OutputTail {
  /** The bytes that have been written in all. */
  readonly written: number;
  /** What is kept, without a terminal's escape sequences. */
  text(): string;
}

/** Keeps the last `bytes` that the streams write. */
export function keepTail(streams: readonly Readable[], bytes: number): OutputTail {
  let kept = Buffer.alloc(0);
  // The cut may have split a character.
  const tail = { written: 0, text: () => stripVTControlCharacters(kept.toString().replace(/^\uFFFD{1,3}/, "")) };
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      tail.written += chunk.length;
      kept = Buffer.concat([kept, chunk.subarray(-bytes)]).subarray(-bytes);
    });
  }
  return tail;
}

/** The text on one line, with nothing left that a terminal would obey. */
export const onOneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();

/** `keepTail`, for a message: the function that it returns gives the text on one line. */
export function keepOutputTail(streams: readonly Readable[], bytes: number): () => string {
  const tail = keepTail(streams, bytes);
  return () => onOneLine(tail.text());
}
