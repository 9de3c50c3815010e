/**
 * What `afterstate tools` adds to MCP so that our client sees exactly what an in-process episode would. Other clients
 * can ignore all of it.
 */

/** A key of `capabilities.experimental`: the server checks arguments itself and names the owner of each failure. */
export const CAPABILITY = "afterstate";

/** In a result's `_meta`, the agent's `ToolFailure`. In a JSON-RPC error's `data`, `backend`. */
export const FAILURE_KEY = "afterstate/failure";
