export { Address, ClientError, type ClientOptions } from "./address.js";
export { ConversationClient, type ResultOf } from "./conversation-client.js";
export { type FrameLimits, refusedBatch, tooManyCalls } from "./fit-calls.js";
export { ServerClient } from "./server-client.js";
export type { SessionOptions } from "./session-client.js";
export { type ToolCallResult, ToolClient } from "./tool-client.js";
