/** Where in a person's file something is wrong. */
export interface Place {
  readonly file: string;
  readonly line?: number | undefined;
}

/** A wrong call, file or setting. The message is one line for the person who wrote it; the CLI exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    /** Stable, for programs: `unknown_task`, `bad_file`, … */
    readonly code: string,
    /** What is wrong and what to do about it. */
    readonly problem: string,
    readonly place?: Place,
  ) {
    super(place ? `${place.file}${place.line ? `:${place.line}` : ""}: ${problem}` : problem);
  }
}

/** Thrown by a tool to refuse a call. The agent reads the message, and the call leaves nothing behind. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** An insert of a row whose key is taken. */
export class KeyTakenError extends ToolError {}
