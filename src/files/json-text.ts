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

/** JSON as it stands in a file that people may read. */
export const jsonFileText = (value: unknown): string => `${stringifyJson(value, 2)}\n`;
