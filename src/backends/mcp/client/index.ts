export {
  type CallListener,
  type ConnectOptions,
  connectHttp,
  connectStdio,
  connectStream,
  type McpConnection,
  type McpToolResult,
} from "./connection.js";
export { agentTools, type ReachedServer, reachServer } from "./open-server.js";
export { CANCEL_METHOD, LOG_METHOD, PROGRESS_METHOD } from "./parse-message.js";
export { blockText, toolResult } from "./tool-result.js";
