/** Thrown by a tool to refuse a call. The agent reads the message, and the call leaves nothing behind. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** An insert of a row whose key is taken. */
export class KeyTakenError extends ToolError {}
