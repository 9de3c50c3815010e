// Backends run an episode's tools, in this process or in MCP servers. This entry has the interface, the in-process
// backend and the servers' configuration. The code that loads the MCP SDK has its own entries, in `external` and `mcp`.
export { argumentCheck } from "./arguments/check.js";
export { withDeclaredTypes, withLongIntegers, withoutNulls } from "./arguments/coerce.js";
export { holdsInfinity, validUnicode, whyUnsendable } from "./arguments/limits.js";
export { type Backend, invalidArguments, type ToolOutput, type ToolSpec } from "./backend.js";
export type { Caller } from "./caller.js";
export {
  type DocumentLibrary,
  InProcessBackend,
  type Tool,
  type Toolbox,
  type ToolContext,
  toolbox,
} from "./in-process.js";
export {
  commandSchema,
  environmentSchema,
  hasSnapshot,
  type ServerConfig,
  serverConfigSchema,
  setupCalls,
  snapshotCalls,
  type TrustedCall,
} from "./mcp/server-config.js";
export { snapshotTables, tablesOf } from "./mcp/snapshot.js";
export {
  fillArguments,
  fillEnvironment,
  fillText,
  fillValues,
  missingPlaceholderMessage,
  placeholdersIn,
} from "./placeholders.js";
export { passwordsIn, Secrets, secretsOf } from "./secrets.js";
