import { parseJson, stringifyJson } from "../world/exact-number.js";
import type { Json } from "../world/json.js";

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export const jsonBytes = (value: unknown): number => Buffer.byteLength(stringifyJson(value));
