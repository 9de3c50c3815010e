import type { Readable, Writable } from "node:stream";
import type { Channel, Listener } from "./channel.js";
import { splitLines } from "./frames.js";
import { parseMessage } from "./parse-message.js";

const UNREAD_BYTES = 2 ** 20;

/** JSON-RPC as lines of JSON over a pair of streams. The caller watches the streams for their end, and ends them. */
export function lineChannel(
  input: Readable,
  output: Writable,
  listener: Listener,
  warn: (message: string) => void,
): Channel {
  const junk = { lines: 0, bytes: 0 };
  const read = splitLines(listener.maxBytes, (line) => {
    const message = parseMessage(line);
    if (message) return listener.message(message);
    junk.lines += 1;
    junk.bytes += line.bytes;
    if (junk.lines === 1) warn(`printed a line of ${line.bytes} bytes that is not JSON-RPC; such lines are skipped`);
  });
  input.on("data", (chunk: Buffer | string) => read(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
  return {
    send(message) {
      // Answers to a server that asks and asks but never reads must not pile up here.
      if (message.method === undefined && output.writableLength > UNREAD_BYTES) return;
      output.write(`${JSON.stringify(message)}\n`);
    },
    async close() {
      if (junk.lines > 1) warn(`printed ${junk.lines} lines (${junk.bytes} bytes) that were not JSON-RPC`);
    },
  };
}
