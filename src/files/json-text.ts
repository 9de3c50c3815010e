import { type Json, parseJson, stringifyJson } from "../world/index.js";

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export const jsonBytes = (value: unknown): number => Buffer.byteLength(stringifyJson(value));
