// The browser's pages import this file, so it must import neither Node's modules nor zod.
export const STAGES = ["backend", "user", "judge", "provider", "task"] as const;

/** The part of the infrastructure that owns a failure. An agent's own mistake never has a stage. */
export type Stage = (typeof STAGES)[number];

/** An infrastructure failure. Its message may quote private data, so only its stage reaches a client or a log. */
export class StageError extends Error {
  override readonly name: string = "StageError";

  constructor(
    readonly stage: Stage,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Wraps an error as a failure of `stage`, unless code nearer to the cause has already given it a stage. */
export function asStageError(stage: Stage, error: unknown): StageError {
  return error instanceof StageError ? error : new StageError(stage, messageOf(error), { cause: error });
}

/** Node's code for a failure, such as `ENOENT`. */
export const errorCode = (error: unknown): string | undefined => (error as { code?: string } | undefined)?.code;
