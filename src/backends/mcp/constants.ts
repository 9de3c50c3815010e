// Names that both our MCP client and our MCP servers use. Those with "afterstate" in their value are our own
// extensions, which other clients can ignore.
/** The revision of MCP that has no handshake and no sessions. */
export const SESSIONLESS_REVISION = "2026-07-28";

/**
 * A key of `capabilities.experimental`, with which `afterstate tools` says that it checks arguments itself and labels
 * each failure. Our client then gives exactly the results of an in-process episode.
 */
export const AFTERSTATE_CAPABILITY = "afterstate";

/**
 * The key of a failure's label. In a result's `_meta` the label is the agent's `ToolFailure`, and in a JSON-RPC error's
 * `data` it is `backend`.
 */
export const FAILURE_KEY = "afterstate/failure";

/** The key in `_meta` that marks a result as rebuilt from the start and end of an oversized message. */
export const CUT_KEY = "afterstate/cut";

export const LOG_METHOD = "notifications/message";
export const PROGRESS_METHOD = "notifications/progress";
export const CANCEL_METHOD = "notifications/cancelled";
