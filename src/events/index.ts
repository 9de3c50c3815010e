// An episode's private log of events and its public transcript, and the conversions between them.
export { crashedOrTimedOut } from "./broke-down.js";
export {
  type AskedQuestion,
  type CallEvent,
  type Event,
  eventsOf,
  type MessageEvent,
  makesLaterRequest,
  type OfferAnswer,
  toMessage,
  type UserCallsEvent,
  type UserNotes,
  wentThrough,
  withUserCalls,
} from "./event.js";
export { isFloodAt } from "./flood.js";
export {
  argumentsToWrite,
  keepVerbatim,
  type Message,
  TOOL_FAILURES,
  type ToolCall,
  type ToolFailure,
  type ToolResult,
} from "./transcript.js";
