export type { Backend, ToolOutput, ToolSpec } from "./backend.js";
export type { Caller } from "./caller.js";
export { argumentCheck } from "./check-arguments.js";
export { withDeclaredTypes, withLongIntegers, withoutNulls } from "./fit-arguments.js";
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
export { invalidArguments } from "./refusals.js";
export { passwordsIn, Secrets, secretsOf } from "./secrets.js";
export type { DocumentLibrary, Tool, ToolContext } from "./tool.js";
export { holdsInfinity, unsendable, validUnicode } from "./unsendable.js";
