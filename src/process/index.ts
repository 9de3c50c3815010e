// Runs work outside the main thread: child processes and their output, the Python bridge, worker threads and pools of
// worker processes.
export { childChannel, minimalEnvironment, type StdioTarget, startChild } from "./child-channel.js";
export { type Frame, FrameBuffer, splitLines } from "./frames.js";
export { type OpenLineChannel, streamChannel } from "./line-channel.js";
export { keepTail, keepTailOnOneLine, onOneLine } from "./output-tail.js";
export { ProcessTree } from "./process-tree.js";
export {
  BridgeProcess,
  bridgeTarget,
  type EnvVariables,
  PythonBridge,
  PythonError,
  type PythonInterpreter,
  pythonOf,
} from "./python-bridge.js";
export { peerFailure, type RpcReply } from "./rpc-process.js";
export { TimeSlice } from "./time-slice.js";
export { inWorkerThread, jobThread } from "./worker-thread.js";
export { NoAnswerError, type RemoteArgument, type RemoteResult } from "./workers/channel.js";
export { type PoolWorker, WorkerPool } from "./workers/pool.js";
export { SharedCounts } from "./workers/shared-counts.js";
export { MAX_WORKERS, type PoolAccess, runWorker, STOP_SIGNALS, type WorkerContract } from "./workers/worker.js";
