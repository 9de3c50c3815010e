// Runs across machines. The coordinator in `eval --queue` hands out trials through Redis, and workers play them.
export { describeModel, invokeOnQueue, tryQueue } from "./on-queue.js";
export { describeMismatch, type RunRequirements, requirementsOf } from "./requirements.js";
export { startWorker } from "./start-worker.js";
