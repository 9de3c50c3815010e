// The errors for a mistake that its maker can correct: `InputError` for a person, and `ToolError` for the agent.
/** The file, and the line if known, where a problem was found. */
export interface Place {
  readonly file: string;
  readonly line?: number | undefined;
}

/** A wrong call, file or setting. The message is one line for the person who wrote it; the CLI exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    /** A stable code for programs to test, such as `unknown_task` or `bad_file`. */
    readonly code: string,
    /** What is wrong and what to do about it. */
    readonly problem: string,
    readonly place?: Place,
  ) {
    super(place ? `${place.file}${place.line ? `:${place.line}` : ""}: ${problem}` : problem);
  }
}

/** Thrown by a tool to refuse a call. The agent reads the message, and the call's writes are rolled back. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** Thrown on inserting a row whose key is already in the table. */
export class KeyTakenError extends ToolError {}
