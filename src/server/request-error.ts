import type { z } from "zod";
import { InputError, parseUntrusted, type Stage, StageError, schemaProblemSummary } from "../errors/index.js";
import type { ErrorCode } from "../protocol/index.js";
import { deeperThan, excessParts, maxExactNumbers, noteNumberTypes, parseJson, withDoubles } from "../world/index.js";
import type { Limits } from "./settings/index.js";

/** A refusal whose message a client may read. */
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

export const invalid = (message: string, status = 422): RequestError =>
  new RequestError("VALIDATION_ERROR", status, message);

export const NO_EPISODE = "There is no episode yet. Send reset first.";

export const sessionGone = (): RequestError =>
  new RequestError(
    "SESSION_ERROR",
    404,
    "There is no such session. It was closed, it expired, or its server restarted.",
  );

export const tooLarge = ({ frame_bytes }: Limits): RequestError =>
  invalid(`The request is over the limit of ${frame_bytes} bytes (frame_bytes).`, 413);

export function failureText(stage: Stage | undefined): string {
  return `The episode ended in a system_error at the ${stage} stage. It is neither a pass nor a fail.`;
}

export const infrastructureFailure = (stage: Stage | undefined): RequestError =>
  new RequestError("EXECUTION_ERROR", 502, failureText(stage));

/** Input errors that are about the request itself. Any other could quote a scenario's private files. */
const STATUS_BY_INPUT_CODE: Readonly<Record<string, number>> = {
  bad_index: 400,
  unknown_split: 404,
  unknown_task: 422,
};

/** What a client is told of any error. Undefined for one that nobody expected. */
export function publicError(error: unknown): RequestError | undefined {
  if (error instanceof RequestError) return error;
  if (error instanceof StageError) {
    // An episode keeps its own failures, so this one came before any began: in a generator, or in listing tools.
    return new RequestError(
      "EXECUTION_ERROR",
      502,
      `The request failed at the ${error.stage} stage, and changed nothing.`,
    );
  }
  if (error instanceof InputError && !error.place) return invalid(error.problem, STATUS_BY_INPUT_CODE[error.code]);
  return undefined;
}

/** `verbatim` notes which of the numbers are floats. */
export function readJson(bytes: Buffer, limits: Limits, verbatim = false): unknown {
  if (bytes.length > limits.frame_bytes) throw tooLarge(limits);
  const excess = excessParts(bytes, limits.json_parts);
  if (excess) throw invalid(`The request holds ${excess} (json_parts).`);
  let value: unknown;
  try {
    // Only an operator's requests have no limit. They carry saved trials, which are read as they were written.
    const maxExact = Number.isFinite(limits.json_parts) ? maxExactNumbers(limits.json_parts) : undefined;
    const text = bytes.toString();
    value = parseJson(text, maxExact);
    if (verbatim) noteNumberTypes(value, text, maxExact);
  } catch (error) {
    if (error instanceof RangeError) throw invalid(`The request holds ${error.message} (json_parts).`);
    throw new RequestError("INVALID_JSON", 422, "The request is not valid JSON.");
  }
  if (deeperThan(value, limits.json_depth))
    throw invalid(`The request nests deeper than the limit of ${limits.json_depth} (json_depth).`);
  return value;
}

export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = parseUntrusted(schema, value);
  if (parsed.success) return parsed.data;
  // A 64-bit seed picks the task of its nearest double.
  const rounded = withDoubles(value);
  if (rounded !== value) return parseRequest(schema, rounded);
  throw invalid(schemaProblemSummary(schema, value));
}
