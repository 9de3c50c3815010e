// Finds arguments that can't safely be sent to a server: too large, too deep, or not valid Unicode.
import { jsonByteLength } from "../../files/index.js";
import { deeperThan, isNumber, type JsonObject } from "../../world/index.js";

const MAX_DEPTH = 64;
const MAX_BYTES = 2 ** 20;
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Replaces each unpaired surrogate with U+FFFD. A strict client drops a message that holds one, and then waits for
 * ever.
 */
export const validUnicode = (text: string): string => text.replace(/\p{Surrogate}/gu, "\uFFFD");

/** Says why the arguments are too deep or too large to send to any server, or returns undefined. */
export function whyOversized(args: JsonObject): string | undefined {
  if (deeperThan(args, MAX_DEPTH)) return `The arguments nest more than ${MAX_DEPTH} deep.`;
  if (jsonByteLength(args) > MAX_BYTES) return `The arguments exceed ${MAX_BYTES} bytes.`;
  return holdsInfinity(args) ? "The arguments hold too large a number." : undefined;
}

/**
 * Whether a value holds a number such as 1e999. That parses to Infinity, which would be sent as null and which no row
 * can hold.
 */
export function holdsInfinity(value: unknown): boolean {
  return someLeaf(value, (part) => isNumber(part) && !Number.isFinite(Number(part)));
}

/**
 * Says why an agent's arguments must not be sent to a server, or returns undefined. A strict parser drops such a
 * request without answering, which would let an agent turn a failing episode into a system error.
 */
export function whyUnsendable(args: JsonObject): string | undefined {
  const isIllFormed = (value: unknown): boolean => typeof value === "string" && LONE_SURROGATE.test(value);
  return (
    whyOversized(args) ??
    (someLeaf(args, isIllFormed) ? "The arguments hold text that is not valid Unicode." : undefined)
  );
}

/** Whether any key or scalar inside `value` passes `test`. */
function someLeaf(value: unknown, test: (value: unknown) => boolean): boolean {
  if (typeof value !== "object" || value === null || isNumber(value)) return test(value);
  if (Array.isArray(value)) return value.some((item) => someLeaf(item, test));
  return Object.keys(value).some((key) => test(key) || someLeaf((value as JsonObject)[key], test));
}
