import type { Readable } from "node:stream";

/** Keeps the last `bytes` that the streams write. The function that it returns gives them on one line. */
export function keepOutputTail(streams: readonly Readable[], bytes: number): () => string {
  let tail = Buffer.alloc(0);
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      tail = Buffer.concat([tail, chunk.subarray(-bytes)]).subarray(-bytes);
    });
  }
  return () => tail.toString().replace(/\s+/g, " ").trim();
}
