import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { messageBytes, type ToolServerOptions, type ToolSource, toolServer } from "./tool-server.js";

/** Serves one session on this process's stdin and stdout. */
export async function serveToolsOnStdio(source: ToolSource, options: ToolServerOptions): Promise<void> {
  const maxBufferSize = messageBytes(options.trusted);
  const server = toolServer(source, options);
  // The transport gives up on an oversized message. Exiting tells the client so, where staying would hang it.
  server.onclose = () => {
    options.warn(`A message exceeded ${maxBufferSize} bytes`);
    process.exit(1);
  };
  await server.connect(new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize }));
}
