export { answerPost, endSession } from "./answer-http.js";
export { ClientCalls } from "./client-calls.js";
export type { ClientLink } from "./clients.js";
export { HttpReply } from "./http-reply.js";
export { sdkServer, type ToolOffer } from "./sdk-server.js";
export type { ToolServerOptions, ToolSource } from "./tool-server.js";
