import type { Duplex, Readable, Writable } from "node:stream";
import { type Frame, splitLines } from "./frames.js";

/** What a channel reports to its user. */
export interface LineListener {
  line(line: Frame): void;
  /** The peer is gone for good. */
  lost(reason: string): void;
  /** How many bytes of the next line are worth keeping. */
  maxBytes(): number;
  /** Gets counts and sizes only, since a peer's output may hold private state. */
  warn(message: string): void;
}

/** Carries lines of text to one peer and back, in bounded memory. */
export interface LineChannel {
  readonly output: Writable;
  /** What the peer last wrote about itself, to explain a failure. Private. */
  stderrTail?(): string;
  /** Never rejects. */
  close(): Promise<void>;
}

export type OpenLineChannel = (listener: LineListener) => LineChannel;

export function readLines(input: Readable, listener: LineListener): void {
  const read = splitLines(listener.maxBytes, listener.line);
  input.on("data", (chunk: Buffer | string) => read(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
}

/** Lines over a socket or any other stream. Closing destroys the stream. */
export function streamChannel(stream: Duplex): OpenLineChannel {
  return (listener) => {
    readLines(stream, listener);
    const lost = (): void => listener.lost("closed its connection");
    stream.on("error", lost).once("end", lost).once("close", lost);
    if (stream.destroyed) queueMicrotask(lost);
    return { output: stream, close: async () => void stream.destroy() };
  };
}
