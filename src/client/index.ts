// The TypeScript client of an afterstate server: one class for each dialect's sessions, and one for the routes outside
// a session.
export { Address, ClientError, type ClientOptions } from "./address.js";
export { ConversationClient, type ResultOf } from "./conversation-client.js";
export { type FrameLimits, refusedBatch, tooManyCalls } from "./fit-calls.js";
export { ServerClient } from "./server-client.js";
export type { SessionOptions } from "./session-client.js";
export { type ToolCallResult, ToolClient } from "./tool-client.js";
