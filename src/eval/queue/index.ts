export { describeModel, invokeOnQueue, tryQueue } from "./on-queue.js";
export { mismatch, type RunRequirements, requirementsOf } from "./requirements.js";
export { startWorker } from "./start-worker.js";
