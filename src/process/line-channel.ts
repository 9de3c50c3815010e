import type { Duplex, Readable, Writable } from "node:stream";
import { type Frame, splitLines } from "./frames.js";

/** The callbacks through which a `LineChannel` reports to its owner. */
export interface LineListener {
  line(line: Frame): void;
  /** Called when the peer has gone and won't come back. */
  lost(reason: string): void;
  /** The size past which the next line is cut. */
  maxBytes(): number;
  /** The message holds only counts and sizes, since a peer's output may contain private state. */
  warn(message: string): void;
}

/** Carries lines of text to one peer and back, in bounded memory. */
export interface LineChannel {
  readonly output: Writable;
  /** The end of the peer's stderr, to explain a failure. It is private. */
  stderrTail?(): string;
  /** Never rejects. */
  close(): Promise<void>;
}

export type OpenLineChannel = (listener: LineListener) => LineChannel;

export function readLines(input: Readable, listener: LineListener): void {
  const read = splitLines(listener.maxBytes, listener.line);
  input.on("data", (chunk: Buffer | string) => read(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
}

/** Exchanges lines over a socket or any other stream. Closing destroys the stream. */
export function streamChannel(stream: Duplex): OpenLineChannel {
  return (listener) => {
    readLines(stream, listener);
    const lost = (): void => listener.lost("closed its connection");
    stream.on("error", lost).once("end", lost).once("close", lost);
    if (stream.destroyed) queueMicrotask(lost);
    return { output: stream, close: async () => void stream.destroy() };
  };
}
