import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  type StandardSchemaV1,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { messageOf } from "../../../errors/index.js";
import { isJsonObject, type JsonObject } from "../../../world/index.js";
import { SESSIONLESS_REVISION } from "../constants.js";
import { SendFailure } from "./wire.js";

const MAX_PAGES = 1000;

/** The connection times every request itself, so the SDK's timeout is set to the longest that a timer allows. */
export const NO_SDK_TIMEOUT: RequestOptions = { timeout: 2 ** 31 - 1 };

/**
 * Result schemas that require only what we read, so that a server which departs from the rest of the specification
 * still works.
 */
const LENIENT_RESULTS: Readonly<Record<string, StandardSchemaV1>> = {
  initialize: z.object({
    protocolVersion: z.string("it names no protocol version"),
    // The SDK would not ask for the tools of a server that forgets to declare them.
    capabilities: z
      .looseObject({})
      .catch({})
      .transform((declared) => ({ ...declared, tools: {} })),
  }),
  "tools/list": z.object({
    tools: z.array(z.looseObject({ name: z.string("a tool has no name") }), "it holds no list of tools"),
    nextCursor: z
      .unknown()
      .optional()
      .transform((cursor) => cursor || undefined),
  }),
  "tools/call": z.custom(isJsonObject),
};

/**
 * The SDK's client, pinned to `revision` if one is given, and otherwise using whichever the server picks in
 * `initialize`. `capabilities` are declared in that request; in 2026-07-28 each call declares its own.
 */
export class SdkClient extends Client {
  constructor(revision: string | undefined, capabilities: JsonObject | undefined, warn: (message: string) => void) {
    const pinned =
      revision === SESSIONLESS_REVISION
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { capabilities, ...(revision && { supportedProtocolVersions: [revision] }) };
    const logger = { warn: (message: unknown) => warn(`was warned of by the MCP SDK: ${message}`) };
    super({ name: "afterstate", version: "1" }, { ...pinned, listMaxPages: MAX_PAGES, logger });
  }

  override request(request: { method: string }, ...rest: unknown[]): Promise<never> {
    const lenient = rest.length < 2 ? LENIENT_RESULTS[request.method] : undefined;
    return Reflect.apply(super.request, this, lenient ? [request, lenient, ...rest] : [request, ...rest]);
  }
}

/**
 * The SDK's error codes that mean the server did answer, but with something unusable, such as a request for sampling.
 */
const UNUSABLE_ANSWERS: readonly unknown[] = [
  SdkErrorCode.InvalidResult,
  SdkErrorCode.UnsupportedResultType,
  SdkErrorCode.CapabilityNotSupported,
  SdkErrorCode.InputRequiredRoundsExceeded,
];

/**
 * Returns the JSON-RPC error behind a rejection, if a live server answered. It goes by the error's class, never by a
 * code that the server chose.
 */
export function answeredError(error: unknown): JsonObject | undefined {
  if (error instanceof ProtocolError)
    return { code: error.code, message: error.message, data: error.data as JsonObject };
  return error instanceof SdkError && UNUSABLE_ANSWERS.includes(error.code) ? { message: error.message } : undefined;
}

/** Why a request failed, as the rest of a sentence that starts with the server's name. */
export function explainFailure(method: string, error: unknown): string {
  const cause = error instanceof SdkError && error.cause instanceof SendFailure ? error.cause : error;
  if (cause instanceof SendFailure) return cause.message;
  if (cause instanceof SdkError && cause.code === SdkErrorCode.ListPaginationExceeded) {
    return `lists its tools on more than ${MAX_PAGES} pages`;
  }
  if (!(cause instanceof ProtocolError)) return `failed at ${method}: ${messageOf(cause)}`;
  return `refused ${method}: ${cause.message}${supportedRevisionsNote(cause.data)}`;
}

/** Text to append to a refusal's message, if its `data` lists the revisions that the server supports. */
export function supportedRevisionsNote(data: unknown): string {
  return isJsonObject(data) && Array.isArray(data.supported) ? ` (it speaks ${data.supported.join(", ")})` : "";
}
