// The environment server: its Fastify app, the sessions that it holds, and the workers that can share them. The folder
// also has two smaller apps, for agent URLs alone and for `afterstate view`.
export type { AccessRules } from "./access.js";
export type { AgentSettings } from "./agent/agent-urls.js";
export { AgentListener, agentWithListener } from "./agent/program-agent.js";
export { buildServer, type Server } from "./app.js";
export { cannotListen, listen } from "./listen.js";
export { type Logging, openLog } from "./log.js";
export type { DrainTimes } from "./replicas/drain.js";
export { createLoadReporter, type ServerLoad, serverLoadOf } from "./replicas/load-report.js";
export { episodeLimits, type Limits, limitsSchema, serveSectionSchema } from "./settings/index.js";
export { buildViewer } from "./viewer.js";
export type { ServerContract, WorkerContext } from "./workers/contract.js";
export { joinWorkers, primaryRecorder } from "./workers/join.js";
export { Primary } from "./workers/primary.js";
