// The three kinds of error (a person's, the agent's and the infrastructure's), and helpers for wording their messages.
export { didYouMean, excerpt, nearest, quote } from "./message-text.js";
export { InputError, KeyTakenError, type Place, ToolError } from "./mistakes.js";
export {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  SERVER_ERROR,
} from "./rpc-codes.js";
export {
  type Problem,
  parseUntrusted,
  problemSummary,
  problemText,
  schemaProblemSummary,
  schemaProblems,
  type ValuePath,
} from "./schema-problem.js";
export { asStageError, errorCode, messageOf, STAGES, type Stage, StageError } from "./stage-error.js";
