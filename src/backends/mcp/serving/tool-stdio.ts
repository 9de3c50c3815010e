import { once } from "node:events";
import { Transform, Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { tryParseJson } from "../../../files/index.js";
import { holdsExact, type JsonObject, objectOf, stringifyJson } from "../../../world/index.js";
import { textFromSdk, valueForSdk } from "../sdk-numbers.js";
import { newProfile } from "./client-profile.js";
import { sdkServer } from "./sdk-server.js";
import { maxMessageBytes, openWorld, type ToolServerOptions, type ToolSource } from "./served-world.js";

/** Rewrites a line with the exact numbers in its arguments marked, so that the SDK doesn't round them. */
function lineForSdk(line: string, message: JsonObject): string {
  const params = objectOf(message.params);
  if (!holdsExact(params.arguments)) return line;
  try {
    return JSON.stringify({ ...message, params: { ...params, arguments: valueForSdk(params.arguments) } });
  } catch {
    // It nests too deeply to be written again, and the tool refuses it for that.
    return line;
  }
}

/**
 * Passes whole lines on to the SDK, except those that we intercept. A line longer than `maxBytes` goes on unchanged,
 * for the SDK to refuse.
 */
function linesForSdk(maxBytes: number, isIntercepted: (message: JsonObject) => boolean): Transform {
  let held: Buffer[] = [];
  let bytes = 0;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      const end = chunk.lastIndexOf("\n") + 1;
      if (end > 0) {
        const lines = Buffer.concat([...held, chunk.subarray(0, end - 1)])
          .toString()
          .split("\n");
        for (const line of lines) {
          const message = objectOf(tryParseJson(line));
          if (!isIntercepted(message)) this.push(`${lineForSdk(line, message)}\n`);
        }
        [held, bytes] = [[], 0];
      }
      held.push(chunk.subarray(end));
      bytes += chunk.length - end;
      done(null, bytes > maxBytes ? Buffer.concat(held.splice(0)) : undefined);
    },
  });
}

/**
 * Serves one world on this process's stdin and stdout, in whichever revision the client starts with. It closes the
 * world and resolves once the input has ended and every call is answered, or when `stopped` resolves.
 */
export async function serveToolsOnStdio(
  source: ToolSource,
  options: ToolServerOptions,
  stopped?: Promise<unknown>,
): Promise<void> {
  const maxBufferSize = maxMessageBytes(options.trusted);
  const world = openWorld(source, options);
  const profile = newProfile();
  const disconnected = new AbortController().signal;
  const send = (message: JsonObject): void => void process.stdout.write(`${stringifyJson(message)}\n`);
  const lines = linesForSdk(maxBufferSize, (message) => world.calls?.intercept(message, profile) ?? false);
  const output = new Writable({
    decodeStrings: false,
    write: (line: string, _, done) => void process.stdout.write(textFromSdk(line), done),
  });
  // The end of stdin is kept from the SDK, which would drop its unanswered requests. With a shell pipe, the input ends
  // at once.
  const input = process.stdin.pipe(lines, { end: false });
  const transport = new StdioServerTransport(input, output, { maxBufferSize });
  serveStdio(() => sdkServer(world, () => ({ profile, channel: { send, disconnected } })), { transport });
  // The transport closes on an oversized message. Exiting lets the client know, where staying alive would leave it
  // hanging.
  transport.onclose = () => {
    options.warn(`A message exceeded ${maxBufferSize} bytes`);
    void world.close().then(() => process.exit(1));
  };
  const answered = once(process.stdin, "end").then(async () => {
    // The last lines become calls in this turn of the event loop.
    await setImmediate();
    world.calls?.cancelAll();
    await world.idle();
  });
  await Promise.race([answered, ...(stopped ? [stopped] : [])]);
  process.stdin.destroy();
  await world.close();
}
