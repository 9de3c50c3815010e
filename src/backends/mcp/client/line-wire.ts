import type { OpenLineChannel } from "../../../process/index.js";
import { stringifyJson } from "../../../world/index.js";
import { normaliseMessage, parseMessage } from "./parse-message.js";
import { type OpenWire, WireTransport } from "./wire.js";

const MAX_UNREAD_BYTES = 2 ** 20;

/** A wire that speaks MCP as lines of JSON, to a child process or over a stream. */
export function lineWire(open: OpenLineChannel): OpenWire {
  return (listener) => {
    const junk = { lines: 0, bytes: 0 };
    let current: WireTransport | undefined;
    const channel = open({
      ...listener,
      line(line) {
        const parsed = parseMessage(line);
        const message = parsed && normaliseMessage(parsed);
        if (message) current?.receive(message);
        if (parsed) return;
        junk.lines += 1;
        junk.bytes += line.bytes;
        if (junk.lines > 1) return;
        listener.warn(`printed a line of ${line.bytes} bytes that is not JSON-RPC; such lines are skipped`);
      },
    });
    const { output, stderrTail } = channel;
    return {
      transport() {
        current = new WireTransport({
          async send(message) {
            // Drop our responses to a server that keeps sending requests but never reads, so that they can't pile up in
            // memory.
            if (message.method === undefined && output.writableLength > MAX_UNREAD_BYTES) return;
            output.write(`${stringifyJson(message)}\n`);
          },
        });
        return current;
      },
      stderrTail,
      async close() {
        if (junk.lines > 1) listener.warn(`printed ${junk.lines} lines (${junk.bytes} bytes) that were not JSON-RPC`);
        await channel.close();
      },
    };
  };
}
