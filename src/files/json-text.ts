import { type Json, parseJson, stringifyJson } from "../world/index.js";

/** Returns undefined for text that is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export const jsonByteLength = (value: unknown): number => Buffer.byteLength(stringifyJson(value));

/** Indented JSON with a final newline, for a file that people may read. */
export const jsonFileText = (value: unknown): string => `${stringifyJson(value, 2)}\n`;
