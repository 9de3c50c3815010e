import { isExactNumber } from "../world/index.js";

export type Leaf = string | number | boolean;

const DEEPEST = 16;

/** Visits every plain value inside `value`, with the name of the nearest field above it. */
export function eachLeaf(value: unknown, visit: (leaf: Leaf, field: string) => void, field = "", depth = 0): void {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") visit(value, field);
  else if (isExactNumber(value)) visit(value.digits, field);
  else if (depth >= DEEPEST || typeof value !== "object" || value === null) return;
  else if (Array.isArray(value)) for (const item of value) eachLeaf(item, visit, field, depth + 1);
  else for (const [name, item] of Object.entries(value)) eachLeaf(item, visit, name, depth + 1);
}
