export { chatMoves, readTranscripts } from "./chat-file.js";
export { conversationOf, movesOf } from "./conversation.js";
export { type Draft, type DraftOptions, draftTask, freeTask, ownRows, plainDraft } from "./draft-task.js";
export { type ImportedServers, importServers } from "./mcp-config.js";
