// Helpers for walking, comparing and quoting the values in rows, arguments and results.
import { isExactNumber, stringifyJson } from "../world/index.js";

export type Leaf = string | number | boolean;

const MAX_DEPTH = 16;
const MAX_QUOTED_CHARS = 240;

/** Normalises text so that it can be compared without regard to case or Unicode composition. */
export const foldCase = (text: string): string => text.normalize("NFC").toLowerCase();

/** Formats a value as JSON for a message, and truncates it if it is long. */
export function quoteValue(value: unknown): string {
  const text = stringifyJson(value) ?? "null";
  return text.length > MAX_QUOTED_CHARS ? `${text.slice(0, MAX_QUOTED_CHARS)}…` : text;
}

/** Visits every string, number and boolean inside `value`, with the name of the nearest enclosing field. */
export function eachLeaf(value: unknown, visit: (leaf: Leaf, field: string) => void, field = "", depth = 0): void {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") visit(value, field);
  else if (isExactNumber(value)) visit(value.digits, field);
  else if (depth >= MAX_DEPTH || typeof value !== "object" || value === null) return;
  else if (Array.isArray(value)) for (const item of value) eachLeaf(item, visit, field, depth + 1);
  else for (const [name, item] of Object.entries(value)) eachLeaf(item, visit, name, depth + 1);
}
