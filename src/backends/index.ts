export { argumentCheck } from "./arguments/check.js";
export { withDeclaredTypes, withLongIntegers, withoutNulls } from "./arguments/coerce.js";
export { holdsInfinity, unsendable, validUnicode } from "./arguments/limits.js";
export type { Backend, ToolOutput, ToolSpec } from "./backend.js";
export { invalidArguments } from "./backend.js";
export type { Caller } from "./caller.js";
export type { DocumentLibrary, Tool, ToolContext } from "./in-process.js";
export { InProcessBackend, type Toolbox, toolbox } from "./in-process.js";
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
  missingPlaceholder,
  placeholdersIn,
} from "./placeholders.js";
export { passwordsIn, Secrets, secretsOf } from "./secrets.js";
