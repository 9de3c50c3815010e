export { type EpisodeStart, ExternalBackends } from "./backend.js";
