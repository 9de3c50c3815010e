import type { Reply } from "../../../process/index.js";
import { deeperThan, isJsonObject, type Json, type JsonObject, stringifyJson } from "../../../world/index.js";
import { CUT_KEY } from "./parse-message.js";

/** A live server's answer to a call, good or bad. */
export interface McpToolResult {
  /** The content blocks as text, one a line; else the structured content as JSON; or the error's message. */
  readonly text: string;
  /** The result has `isError`, or the answer was a JSON-RPC error. */
  readonly isError: boolean;
  /** The message was too large to keep, and `text` is its marked beginning. */
  readonly cut: boolean;
  /** The JSON-RPC result: `content`, `structuredContent`, and our own keys of `_meta`. */
  readonly result?: JsonObject;
  /** The JSON-RPC error as sent: `code`, `message`, `data`. */
  readonly rpcError?: JsonObject;
}

const PRINTABLE_DEPTH = 1000;

export function toolResult(reply: Reply): McpToolResult {
  if ("error" in reply) {
    return { text: String(reply.error.message), isError: true, cut: false, rpcError: reply.error };
  }
  const { result } = reply;
  const blocks: readonly Json[] = Array.isArray(result.content) ? result.content : [];
  return {
    text: blocks.length > 0 ? blocks.filter(isJsonObject).map(blockText).join("\n") : print(result.structuredContent),
    isError: result.isError === true,
    cut: isJsonObject(result._meta) && result._meta[CUT_KEY] === true,
    result,
  };
}

/** In the text form, a picture or a sound is named and left out. */
export function blockText(block: JsonObject): string {
  const { text, uri, mimeType } = isJsonObject(block.resource) ? block.resource : block;
  if (typeof text === "string") return text;
  return `[${[block.type, uri ?? mimeType].filter((part) => typeof part === "string").join(": ")}]`;
}

function print(value: Json | undefined): string {
  return deeperThan(value, PRINTABLE_DEPTH) ? "[cut: the result is nested too deeply]" : (stringifyJson(value) ?? "");
}
