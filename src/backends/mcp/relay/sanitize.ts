// Makes a server's output safe to pass to an agent's client: bounded, well formed, and with secrets redacted.
import { isSpecType } from "@modelcontextprotocol/client";
import { jsonByteLength } from "../../../files/index.js";
import { deeperThan, isJsonObject, type Json, listOf, withDoubles } from "../../../world/index.js";
import { validUnicode } from "../../arguments/limits.js";
import type { FullResult } from "../../caller.js";
import type { Secrets } from "../../secrets.js";
import { blockText, type McpToolResult } from "../client/index.js";

const MAX_DEPTH = 64;
const MAX_BLOCKS = 1000;
/** The keys whose values are base64 in MCP's content blocks. */
const BINARY_KEYS = ["data", "blob"];

/**
 * Returns undefined if the value is too large or too deep, or has a secret inside base64 data, where it can't be
 * redacted.
 */
export function sanitize<Value>(value: Value, secrets: Secrets, maxBytes: number): Value | undefined {
  if (deeperThan(value, MAX_DEPTH) || jsonByteLength(value) > maxBytes) return undefined;
  let leaks = false;
  const cleanText = (written: string): string => validUnicode(secrets.redact(written));
  const clean = (part: Json | undefined, key = ""): Json | undefined => {
    if (Array.isArray(part)) return part.map((item) => clean(item) as Json);
    if (isJsonObject(part))
      return Object.fromEntries(Object.entries(part).map(([at, item]) => [cleanText(at), clean(item, at)]));
    if (typeof part !== "string") return part;
    leaks ||= BINARY_KEYS.includes(key) && secrets.isInBase64(part);
    return cleanText(part);
  };
  const cleaned = clean(value as Json) as Value;
  return leaks ? undefined : cleaned;
}

/**
 * The parts of a result that its text leaves out. An invalid block is turned into text, since a client would refuse the
 * whole result for it.
 */
export function fullContent(
  { result, cut }: McpToolResult,
  secrets: Secrets,
  maxBytes: number,
): Omit<FullResult, "text"> {
  const blocks = listOf(result?.content).filter(isJsonObject);
  const structuredContent = result?.structuredContent ?? undefined;
  const isPlain = blocks.length <= 1 && blocks.every((block) => block.type === "text" && !block.annotations);
  if (cut || blocks.length > MAX_BLOCKS || (isPlain && structuredContent === undefined)) return {};
  const full = sanitize({ content: blocks, structuredContent }, secrets, maxBytes);
  if (!full) return {};
  const content = full.content.map((block) => {
    // Python's servers may write null for a key that they leave out.
    const given = Object.fromEntries(Object.entries(block).filter(([, value]) => value !== null));
    return isSpecType.ContentBlock(withDoubles(given)) ? given : { type: "text", text: blockText(block) };
  });
  return { ...full, content };
}
