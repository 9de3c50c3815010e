// Our MCP servers: `afterstate tools`, and the protocol handling of agent URLs. This folder faces the client, and
// `../relay` faces a scenario's own servers.
export { ClientCalls } from "./client-calls.js";
export type { ClientContext } from "./client-profile.js";
export { answerPost, endSession } from "./http-handlers.js";
export { HttpReply } from "./http-reply.js";
export { type McpServerSpec, sdkServer } from "./sdk-server.js";
export type { ToolServerOptions, ToolSource } from "./served-world.js";
