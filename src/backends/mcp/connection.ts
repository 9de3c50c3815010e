import type { Duplex } from "node:stream";
import type { OpenChannel } from "../../process/channel.js";
import { lineChannel } from "../../process/line-channel.js";
import { type ConnectOptions, RpcClient } from "../../process/rpc-client.js";
import { type StdioTarget, stdioChannel } from "../../process/stdio-channel.js";
import { isJsonObject, type Json, type JsonObject } from "../../world/json.js";
import type { ToolSpec } from "../backend.js";
import type { HttpTarget } from "./http-channel.js";
import { type ToolResult, toolResult } from "./tool-result.js";

export type { ConnectOptions, HttpTarget, StdioTarget, ToolResult };

/** An initialised MCP session. A dead, hung or unreachable server rejects with a backend `StageError`. */
export interface McpConnection {
  readonly capabilities: JsonObject;
  listTools(): Promise<ToolSpec[]>;
  /** Sends `args` as they are: see `unsendable` for an agent's. A reply past `maxBytes` (default 16 MiB) is cut. */
  callTool(name: string, args: JsonObject, maxBytes?: number): Promise<ToolResult>;
  /** Never rejects; may be called twice, and during a call. */
  close(): Promise<void>;
}

const PROTOCOL_VERSION = "2025-11-25";
const MOST_PAGES = 1000;

/** Starts a server as a child. Closing ends its whole process tree. */
export function connectStdio(target: StdioTarget, options: ConnectOptions): Promise<McpConnection> {
  return connect(stdioChannel(target), options);
}

/** Opens a session over Streamable HTTP. Closing terminates the session. */
export async function connectHttp(target: HttpTarget, options: ConnectOptions): Promise<McpConnection> {
  const { HttpChannel } = await import("./http-channel.js");
  return connect((listener) => new HttpChannel(target, listener), options);
}

/** Speaks lines of JSON over a stream. Closing destroys the stream. */
export function connectStream(stream: Duplex, options: ConnectOptions): Promise<McpConnection> {
  return connect((listener, warn) => {
    const lines = lineChannel(stream, stream, listener, warn);
    const lost = (): void => listener.lost("closed its connection");
    stream.on("error", lost).once("end", lost).once("close", lost);
    if (stream.destroyed) queueMicrotask(lost);
    return {
      send: lines.send,
      close() {
        stream.destroy();
        return lines.close();
      },
    };
  }, options);
}

async function connect(open: OpenChannel, options: ConnectOptions): Promise<McpConnection> {
  const client = new RpcClient(open, options);
  try {
    const { capabilities } = await demand(client, "initialize", {
      protocolVersion: PROTOCOL_VERSION,
      capabilities: {},
      clientInfo: { name: "afterstate", version: "1" },
    });
    client.notify("notifications/initialized");
    return {
      capabilities: isJsonObject(capabilities) ? capabilities : {},
      listTools: () => listTools(client),
      callTool: async (name, args, maxBytes) =>
        toolResult(await client.request("tools/call", { name, arguments: args }, maxBytes)),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw error;
  }
}

/** For requests in which the agent has no part, so that an error is the server's. */
async function demand(client: RpcClient, method: string, params: JsonObject): Promise<JsonObject> {
  const reply = await client.request(method, params);
  if ("error" in reply) throw client.error(`refused ${method}: ${toolResult(reply).text}`);
  return reply.result;
}

async function listTools(client: RpcClient): Promise<ToolSpec[]> {
  const specs = new Map<string, ToolSpec>();
  let cursor: Json | undefined;
  for (let page = 0; page < MOST_PAGES; page++) {
    const { tools, nextCursor } = await demand(client, "tools/list", { cursor });
    if (!Array.isArray(tools)) throw client.error("answered tools/list without a list of tools");
    for (const tool of tools) {
      if (!isJsonObject(tool) || typeof tool.name !== "string") throw client.error("listed a tool without a name");
      specs.set(tool.name, toolSpec(tool.name, tool));
    }
    if (!nextCursor) return [...specs.values()];
    cursor = nextCursor;
  }
  throw client.error(`lists its tools on more than ${MOST_PAGES} pages`);
}

function toolSpec(name: string, { description, inputSchema, annotations }: JsonObject): ToolSpec {
  const readOnly = isJsonObject(annotations) ? annotations.readOnlyHint : undefined;
  return {
    name,
    description: typeof description === "string" ? description : "",
    inputSchema: isJsonObject(inputSchema) ? inputSchema : { type: "object" },
    ...(typeof readOnly === "boolean" && { readOnly }),
  };
}
