// The errors that the server sends to clients, and the parsing of requests that raises most of them.
import type { z } from "zod";
import { InputError, parseUntrusted, type Stage, StageError, schemaProblemSummary } from "../errors/index.js";
import type { ErrorCode } from "../protocol/index.js";
import { deeperThan, excessParts, maxExactNumbers, noteNumberTypes, parseJson, withDoubles } from "../world/index.js";
import type { Limits } from "./settings/index.js";

/** An error whose message is safe to send to a client. */
export class RequestError extends Error {
  override readonly name = "RequestError";

  constructor(
    readonly code: ErrorCode,
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const invalidRequest = (message: string, status = 422): RequestError =>
  new RequestError("VALIDATION_ERROR", status, message);

export const NO_EPISODE = "There is no episode yet. Send reset first.";

export const sessionGone = (): RequestError =>
  new RequestError(
    "SESSION_ERROR",
    404,
    "There is no such session. It was closed, it expired, or its server restarted.",
  );

export const tooLarge = ({ frame_bytes }: Limits): RequestError =>
  invalidRequest(`The request is over the limit of ${frame_bytes} bytes (frame_bytes).`, 413);

export function failureText(stage: Stage | undefined): string {
  return `The episode ended in a system_error at the ${stage} stage. It is neither a pass nor a fail.`;
}

export const infrastructureFailure = (stage: Stage | undefined): RequestError =>
  new RequestError("EXECUTION_ERROR", 502, failureText(stage));

/** The HTTP status of an `InputError`, by its code. Default: 422. */
const STATUS_BY_INPUT_CODE: Readonly<Record<string, number>> = {
  bad_index: 400,
  unknown_split: 404,
  unknown_task: 422,
};

/** The public form of an expected error, or undefined for any other. */
export function publicError(error: unknown): RequestError | undefined {
  if (error instanceof RequestError) return error;
  if (error instanceof StageError) {
    // An episode records its own failures, so this one happened outside any: in a generator, or while listing tools.
    return new RequestError(
      "EXECUTION_ERROR",
      502,
      `The request failed at the ${error.stage} stage, and changed nothing.`,
    );
  }
  // An error with a place is about a scenario's files, and could quote private ones.
  if (error instanceof InputError && !error.place)
    return invalidRequest(error.problem, STATUS_BY_INPUT_CODE[error.code]);
  return undefined;
}

/** Parses a request's JSON within the limits. With `verbatim`, it also notes which numbers were written as floats. */
export function readJson(bytes: Buffer, limits: Limits, verbatim = false): unknown {
  if (bytes.length > limits.frame_bytes) throw tooLarge(limits);
  const excess = excessParts(bytes, limits.json_parts);
  if (excess) throw invalidRequest(`The request holds ${excess} (json_parts).`);
  let value: unknown;
  try {
    // Only an operator's requests have no limit. They carry saved trials, whose numbers must all be read exactly.
    const maxExact = Number.isFinite(limits.json_parts) ? maxExactNumbers(limits.json_parts) : undefined;
    const text = bytes.toString();
    value = parseJson(text, maxExact);
    if (verbatim) noteNumberTypes(value, text, maxExact);
  } catch (error) {
    if (error instanceof RangeError) throw invalidRequest(`The request holds ${error.message} (json_parts).`);
    throw new RequestError("INVALID_JSON", 422, "The request is not valid JSON.");
  }
  if (deeperThan(value, limits.json_depth))
    throw invalidRequest(`The request nests deeper than the limit of ${limits.json_depth} (json_depth).`);
  return value;
}

/** Validates a parsed request, and throws a `RequestError` that says what is wrong with it. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = parseUntrusted(schema, value);
  if (parsed.success) return parsed.data;
  // Try again with exact numbers rounded to doubles, so that a 64-bit seed is accepted.
  const rounded = withDoubles(value);
  if (rounded !== value) return parseRequest(schema, rounded);
  throw invalidRequest(schemaProblemSummary(schema, value));
}
