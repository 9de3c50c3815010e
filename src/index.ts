export { loadBenchmark } from "./benchmarks/index.js";
export {
  ClientError,
  type ClientOptions,
  ConversationClient,
  type FrameLimits,
  type ResultOf,
  ServerClient,
  type SessionOptions,
  type ToolCallResult,
  ToolClient,
} from "./client/index.js";
export type { CallRequest } from "./episode/index.js";
export * from "./library/index.js";
export type {
  ConversationAction,
  ConversationObservation,
  LevelEntry,
  ResetRequest,
  Result,
  SessionState,
  TaskEntry,
  ToolAction,
  ToolObservation,
  WireMessage,
  WireTool,
} from "./protocol/index.js";
export * from "./scenario/authoring.js";
export type { TaskScope } from "./scenario/index.js";
