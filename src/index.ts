export { loadBenchmark } from "./benchmarks/index.js";
export type { ClientOptions } from "./client/address.js";
export { ClientError } from "./client/client-error.js";
export { ConversationClient, type ResultOf } from "./client/conversation-client.js";
export type { FrameLimits } from "./client/fit-calls.js";
export { ServerClient } from "./client/server-client.js";
export type { SessionOptions } from "./client/session-client.js";
export { type ToolCallResult, ToolClient } from "./client/tool-client.js";
export type { CallRequest } from "./episode/episode-state.js";
export * from "./library/index.js";
export type {
  ConversationObservation,
  LevelEntry,
  Result,
  SessionState,
  TaskEntry,
  ToolObservation,
  WireMessage,
  WireTool,
} from "./protocol/replies.js";
export type { ConversationAction, ResetRequest, ToolAction } from "./protocol/requests.js";
export * from "./scenario/authoring.js";
export type { TaskScope } from "./scenario/select-task.js";
