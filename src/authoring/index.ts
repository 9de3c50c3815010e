// Turns existing material into scenario files: a conversation into a task, and an MCP client's configuration into a
// scenario's servers. The commands that write those files are in cli/authoring.
export { entriesFromChat, readTranscripts } from "./chat-file.js";
export { conversationOf, entriesFromEvents } from "./conversation.js";
export { type Draft, type DraftOptions, draftTask, draftWithoutReplay, recordingTask, taskRows } from "./draft-task.js";
export { type ImportedServers, importServers } from "./mcp-config.js";
