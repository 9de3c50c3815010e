import type { ErrorCode } from "../protocol/index.js";

/** A server's refusal, or the loss of the connection to it. Never an agent's mistake: those are observations. */
export class ClientError extends Error {
  override readonly name = "ClientError";

  constructor(
    /** The server's own code; `HTTP_ERROR` where it gave none; `CONNECTION_ERROR` where it gave no answer. */
    readonly code: ErrorCode | "HTTP_ERROR" | "CONNECTION_ERROR",
    message: string,
    /** The HTTP status, where there was one. */
    readonly status?: number,
  ) {
    super(message);
  }
}
