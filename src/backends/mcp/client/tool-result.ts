import type { RpcReply } from "../../../process/index.js";
import { deeperThan, isJsonObject, type Json, type JsonObject, stringifyJson } from "../../../world/index.js";
import { CUT_KEY } from "../constants.js";

/** A live server's answer to a tool call, which may be an error. */
export interface McpToolResult {
  /**
   * The content blocks as text, one per line. If there are none, it is the structured content as JSON, or the JSON-RPC
   * error's message.
   */
  readonly text: string;
  /** True if the result has `isError`, or the answer was a JSON-RPC error. */
  readonly isError: boolean;
  /** True if the message was too large to keep. `text` is then its start, followed by a note of the cut. */
  readonly cut: boolean;
  /** The JSON-RPC result: `content`, `structuredContent`, and our own keys of `_meta`. */
  readonly result?: JsonObject;
  /** The JSON-RPC error as sent: `code`, `message`, `data`. */
  readonly rpcError?: JsonObject;
}

const MAX_PRINTED_DEPTH = 1000;

export function toolResult(reply: RpcReply): McpToolResult {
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

/** A content block as text. An image or a sound becomes a label such as `[image: image/png]`. */
export function blockText(block: JsonObject): string {
  const { text, uri, mimeType } = isJsonObject(block.resource) ? block.resource : block;
  if (typeof text === "string") return text;
  return `[${[block.type, uri ?? mimeType].filter((part) => typeof part === "string").join(": ")}]`;
}

function print(value: Json | undefined): string {
  return deeperThan(value, MAX_PRINTED_DEPTH) ? "[cut: the result is nested too deeply]" : (stringifyJson(value) ?? "");
}
