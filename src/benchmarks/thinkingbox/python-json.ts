import { type Json, parseJson } from "../../world/index.js";

/** Undefined for text that is not JSON. Python also writes `NaN` and `Infinity`, which are read as null. */
export function parsePythonJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    const finite = text.replace(/("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g, (_, quoted?: string) => quoted ?? "null");
    return finite === text ? undefined : parsePythonJson(finite);
  }
}
