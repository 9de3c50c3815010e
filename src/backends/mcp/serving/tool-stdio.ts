import { Transform } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { tryParseJson } from "../../../files/json-text.js";
import { holdsExact, objectOf } from "../../../world/json.js";
import { valueForSdk } from "../sdk-numbers.js";
import { sdkServer } from "./sdk-server.js";
import { messageBytes, openWorld, type ToolServerOptions, type ToolSource } from "./tool-server.js";

/** The line, with the exact numbers of a call's arguments in the form that the SDK keeps. */
function lineForSdk(line: string): string {
  const message = objectOf(tryParseJson(line));
  const params = objectOf(message.params);
  if (!holdsExact(params.arguments)) return line;
  try {
    return JSON.stringify({ ...message, params: { ...params, arguments: valueForSdk(params.arguments) } });
  } catch {
    // It nests too deeply to be written again, and the tool refuses it for that.
    return line;
  }
}

/** Passes lines on whole. One that grows past `maxBytes` goes on as it is, for the SDK to refuse. */
function keepingDigits(maxBytes: number): Transform {
  let held: Buffer[] = [];
  let bytes = 0;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      const end = chunk.lastIndexOf("\n") + 1;
      if (end > 0) {
        const lines = Buffer.concat([...held, chunk.subarray(0, end - 1)])
          .toString()
          .split("\n");
        for (const line of lines) this.push(`${lineForSdk(line)}\n`);
        [held, bytes] = [[], 0];
      }
      held.push(chunk.subarray(end));
      bytes += chunk.length - end;
      done(null, bytes > maxBytes ? Buffer.concat(held.splice(0)) : undefined);
    },
  });
}

/** Serves one world on this process's stdin and stdout, in the revision that the client opens with. */
export function serveToolsOnStdio(source: ToolSource, options: ToolServerOptions): void {
  const maxBufferSize = messageBytes(options.trusted);
  const world = openWorld(source, options);
  // The SDK would drop the requests that it has not yet answered when its input ends, as a shell's pipe does at once.
  const input = process.stdin.pipe(keepingDigits(maxBufferSize), { end: false });
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize });
  serveStdio(() => sdkServer(world), { transport });
  // The transport gives up on an oversized message. Exiting tells the client so, where staying would hang it.
  transport.onclose = () => {
    options.warn(`A message exceeded ${maxBufferSize} bytes`);
    process.exit(1);
  };
}
