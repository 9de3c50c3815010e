// The TypeScript client of an afterstate server: one class for each dialect's sessions, and one for the routes outside
// a session.
export { ClientError, type ClientOptions, ServerAddress } from "./address.js";
export { ConversationClient, type ResultOf } from "./conversation-client.js";
export { batchRefusalOf, type FrameLimits, refusalIfTooManyCalls } from "./fit-calls.js";
export { ServerClient } from "./server-client.js";
export type { SessionOptions } from "./session-client.js";
export { type ToolCallResult, ToolClient } from "./tool-client.js";
