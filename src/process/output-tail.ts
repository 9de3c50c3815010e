import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";

export interface OutputTail {
  /** The total number of bytes written, including those that were dropped. */
  readonly written: number;
  /** The kept text, without terminal escape sequences. */
  text(): string;
}

/** Keeps the last `bytes` that the streams write. */
export function keepTail(streams: readonly Readable[], bytes: number): OutputTail {
  let kept = Buffer.alloc(0);
  // Dropping the earlier bytes may have split a character, whose remainder is removed here.
  const tail = { written: 0, text: () => stripVTControlCharacters(kept.toString().replace(/^\uFFFD{1,3}/, "")) };
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      tail.written += chunk.length;
      kept = Buffer.concat([kept, chunk.subarray(-bytes)]).subarray(-bytes);
    });
  }
  return tail;
}

/** Puts text on one line, and replaces every control character that a terminal would act on. */
export const onOneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();

/** Like `keepTail`, but returns a function that gives the text on one line, for use in an error message. */
export function keepTailOnOneLine(streams: readonly Readable[], bytes: number): () => string {
  const tail = keepTail(streams, bytes);
  return () => onOneLine(tail.text());
}
