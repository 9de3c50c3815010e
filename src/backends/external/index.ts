// The backend for a scenario with MCP servers or stores, which it starts and copies for each episode.
export { type EpisodeStart, ExternalBackends } from "./backend.js";
