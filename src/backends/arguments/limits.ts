import { jsonBytes } from "../../files/index.js";
import { deeperThan, isNumber, type JsonObject } from "../../world/index.js";

const DEEPEST = 64;
const LARGEST_BYTES = 2 ** 20;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Strict clients drop a message with half a surrogate pair, and then wait for ever. */
export const validUnicode = (text: string): string => text.replace(/\p{Surrogate}/gu, "\uFFFD");

/** Why arguments can't be put on any wire as they are, if so. */
export function oversized(args: JsonObject): string | undefined {
  if (deeperThan(args, DEEPEST)) return `The arguments nest more than ${DEEPEST} deep.`;
  if (jsonBytes(args) > LARGEST_BYTES) return `The arguments exceed ${LARGEST_BYTES} bytes.`;
  return holdsInfinity(args) ? "The arguments hold too large a number." : undefined;
}

/** 1e999 parses to Infinity, which would be sent as null and which no row can hold. */
export function holdsInfinity(value: unknown): boolean {
  return holds(value, (part) => isNumber(part) && !Number.isFinite(Number(part)));
}

/**
 * Why an agent's arguments must not be sent to a server, if so. Strict parsers drop such a request without an answer,
 * which would let an agent turn a failing episode into a system error.
 */
export function unsendable(args: JsonObject): string | undefined {
  const isIllFormed = (value: unknown): boolean => typeof value === "string" && LONE_SURROGATE.test(value);
  return (
    oversized(args) ?? (holds(args, isIllFormed) ? "The arguments hold text that is not valid Unicode." : undefined)
  );
}

/** Whether any key or plain value passes `test`. */
function holds(value: unknown, test: (value: unknown) => boolean): boolean {
  if (typeof value !== "object" || value === null || isNumber(value)) return test(value);
  if (Array.isArray(value)) return value.some((item) => holds(item, test));
  return Object.keys(value).some((key) => test(key) || holds((value as JsonObject)[key], test));
}
