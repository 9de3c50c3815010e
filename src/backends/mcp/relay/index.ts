// Relays an MCP server's progress, logs, questions and rich content to an agent that is an MCP client. This folder
// faces the server, and `../serving` faces the agent.
export { CallRelay, capabilitiesFor, type RelayOptions } from "./call-relay.js";
