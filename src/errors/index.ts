export { errorCode } from "./error-code.js";
export { InputError, type Place } from "./input-error.js";
export { didYouMean, nearest } from "./nearest.js";
export {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  SERVER_ERROR,
} from "./rpc-codes.js";
export {
  excerpt,
  type Path,
  type Problem,
  parseUntrusted,
  problemSummary,
  problemText,
  quote,
  schemaProblemSummary,
  schemaProblems,
} from "./schema-problem.js";
export { asStageError, messageOf, STAGES, type Stage, StageError } from "./stage-error.js";
export { KeyTakenError, ToolError } from "./tool-error.js";
