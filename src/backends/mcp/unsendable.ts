import { deeperThan, type JsonObject } from "../../world/json.js";

const DEEPEST = 64;
const LARGEST_BYTES = 2 ** 20;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Why arguments are too deep or too large to put on any wire, if they are. */
export function oversized(args: JsonObject): string | undefined {
  if (deeperThan(args, DEEPEST)) return `The arguments nest more than ${DEEPEST} deep.`;
  if (Buffer.byteLength(JSON.stringify(args)) > LARGEST_BYTES) return `The arguments exceed ${LARGEST_BYTES} bytes.`;
  return undefined;
}

/**
 * Why an agent's arguments must not be sent to a server, if so. Strict parsers drop such a request without an answer,
 * which would let an agent turn a failing episode into a system error.
 */
export function unsendable(args: JsonObject): string | undefined {
  return oversized(args) ?? illFormed(args);
}

function illFormed(value: unknown): string | undefined {
  if (typeof value === "string") {
    return LONE_SURROGATE.test(value) ? "The arguments hold text that is not valid Unicode." : undefined;
  }
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "The arguments hold too large a number.";
  if (typeof value !== "object" || value === null) return undefined;
  for (const part of Array.isArray(value) ? value : Object.entries(value)) {
    const problem = illFormed(part);
    if (problem) return problem;
  }
  return undefined;
}
