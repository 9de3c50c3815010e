import { PassThrough } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { sdkServer } from "./sdk-server.js";
import { messageBytes, openWorld, type ToolServerOptions, type ToolSource } from "./tool-server.js";

/** Serves one world on this process's stdin and stdout, in the revision that the client opens with. */
export function serveToolsOnStdio(source: ToolSource, options: ToolServerOptions): void {
  const maxBufferSize = messageBytes(options.trusted);
  const world = openWorld(source, options);
  // The SDK would drop the requests that it has not yet answered when its input ends, as a shell's pipe does at once.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize });
  serveStdio(() => sdkServer(world), { transport });
  // The transport gives up on an oversized message. Exiting tells the client so, where staying would hang it.
  transport.onclose = () => {
    options.warn(`A message exceeded ${maxBufferSize} bytes`);
    process.exit(1);
  };
}
