// Our MCP client. It starts or connects to a scenario's servers, and tells an error that the agent should read from a
// backend failure.
export {
  type ConnectOptions,
  connectHttp,
  connectStdio,
  connectStream,
  type McpConnection,
} from "./connection.js";
export { type OpenServer, openServer } from "./open-server.js";
export type { CallListener } from "./running-call.js";
export { blockText, type McpToolResult, toolResult } from "./tool-result.js";
