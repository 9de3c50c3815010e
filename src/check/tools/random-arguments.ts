// Generates random values for a JSON Schema, mixing values from the scenario's world with edge cases.
import { isJsonObject, type Json, type JsonObject, listOf, objectOf, type Random } from "../../world/index.js";
import type { ValuePool } from "./value-pool.js";

const MAX_DEPTH = 12;
const MAX_TEXT_CHARS = 5000;
const MAX_LIST_ITEMS = 30;

const EDGE_CASE_TEXTS = [
  "",
  " ",
  "0",
  "-1",
  "constructor",
  "__proto__",
  "([*\\",
  "%",
  "è😀\u0000",
  "2026-13-45",
  "a b\nc",
];
const EDGE_CASE_NUMBERS = [0, 1, -1, 2, 0.01, 0.005, 99.99, 1e6, 2 ** 31, Number.MAX_SAFE_INTEGER, -1e12];
const DATES = ["0000-01-01", "1970-01-01", "2024-02-29", "2026-12-31", "9999-12-31"];

const FORMATS: Readonly<Record<string, readonly string[]>> = {
  date: DATES,
  "date-time": DATES.map((date) => `${date}T23:59:59Z`),
  time: ["00:00", "12:30", "23:59:59"],
  duration: ["P1D", "PT0S"],
  email: ["nobody@example.com"],
  uri: ["https://example.com/"],
  uuid: ["00000000-0000-4000-8000-000000000000"],
};

export interface DrawContext {
  readonly random: Random;
  /** The pool of the task's own values, followed by that of the scenario's base rows. */
  readonly pools: readonly ValuePool[];
  /** The schema that `$ref` points into. */
  readonly root: JsonObject;
}

const numberOr = (value: Json | undefined, otherwise: number): number =>
  typeof value === "number" ? value : otherwise;

/**
 * Usually picks a value that the world has under this name, sometimes any value of the right type, and sometimes
 * returns undefined so that the caller invents one.
 */
function realValue(name: string, type: string, { random, pools }: DrawContext): Json | undefined {
  const roll = random.next();
  if (roll < 0.15) return undefined;
  if (roll < 0.22) return random.pick(pools).any(type, random);
  for (const pool of roll < 0.85 ? pools : pools.toReversed()) {
    const value = pool.named(name, type, random);
    if (value !== undefined) return value;
  }
  return undefined;
}

function randomText(schema: JsonObject, name: string, draws: DrawContext): Json {
  const { random } = draws;
  const real = realValue(name, "string", draws);
  if (real !== undefined) return real;
  const format = String(schema.format);
  if (Object.hasOwn(FORMATS, format)) return random.pick(FORMATS[format] ?? []);
  const upper = Math.min(numberOr(schema.maxLength, MAX_TEXT_CHARS), MAX_TEXT_CHARS);
  const text = random.chance(0.1)
    ? "x".repeat(upper)
    : random.pick([...EDGE_CASE_TEXTS, random.digits(4), random.code(6)]);
  return text.padEnd(Math.min(numberOr(schema.minLength, 0), upper), "1").slice(0, upper);
}

function randomNumber(schema: JsonObject, name: string, draws: DrawContext): number {
  const { random } = draws;
  const step = schema.type === "integer" ? 1 : 0.01;
  const lower = numberOr(schema.minimum, numberOr(schema.exclusiveMinimum, -Infinity) + step);
  const upper = numberOr(schema.maximum, numberOr(schema.exclusiveMaximum, Infinity) - step);
  const value = numberOr(realValue(name, "number", draws), random.pick([...EDGE_CASE_NUMBERS, random.int(1, 9)]));
  return Math.min(upper, Math.max(lower, schema.type === "integer" ? Math.round(value) : value));
}

function randomList(schema: JsonObject, name: string, draws: DrawContext, depth: number): Json[] {
  const fixed = listOf(schema.prefixItems);
  if (fixed.length) return fixed.map((item) => randomValue(objectOf(item), name, draws, depth + 1));
  const lower = numberOr(schema.minItems, 0);
  const length = Math.min(lower + draws.random.pick([0, 0, 1, 1, 2, 3]), numberOr(schema.maxItems, MAX_LIST_ITEMS));
  return Array.from({ length }, () => randomValue(objectOf(schema.items), name, draws, depth + 1));
}

function randomObject(schema: JsonObject, draws: DrawContext, depth: number): JsonObject {
  const { random } = draws;
  const fields = Object.entries(objectOf(schema.properties)).filter(
    ([field]) => listOf(schema.required).includes(field) || random.chance(0.5),
  );
  if (isJsonObject(schema.additionalProperties) && random.chance(0.7)) {
    const field = randomValue({ type: "string", ...objectOf(schema.propertyNames) }, "", draws, depth + 1);
    fields.push([String(field), schema.additionalProperties]);
  }
  return Object.fromEntries(fields.map(([field, of]) => [field, randomValue(objectOf(of), field, draws, depth + 1)]));
}

/**
 * Draws a value that is likely to fit the schema. Patterns and refinements are ignored, so the caller must validate it.
 */
export function randomValue(schema: JsonObject, name: string, draws: DrawContext, depth = 0): Json {
  const { random, root } = draws;
  if (depth > MAX_DEPTH) return null;
  if (typeof schema.$ref === "string") {
    const steps = schema.$ref.split("/").slice(1);
    return randomValue(
      steps.reduce((at, step) => objectOf(at[step]), root),
      name,
      draws,
      depth + 1,
    );
  }
  if (schema.const !== undefined) return schema.const;
  if (listOf(schema.enum).length) return random.pick(listOf(schema.enum));
  if (listOf(schema.examples).length && random.chance(0.25)) return random.pick(listOf(schema.examples));
  const branches = listOf(schema.anyOf ?? schema.oneOf);
  if (branches.length) return randomValue(objectOf(random.pick(branches)), name, draws, depth);
  const parts = listOf(schema.allOf).map((part) => randomValue(objectOf(part), name, draws, depth));
  if (parts.length) return parts.every(isJsonObject) ? Object.assign({}, ...parts) : random.pick(parts);
  const type = random.pick([schema.type ?? ["string", "number", "boolean", "null", "array", "object"]].flat());
  if (type === "string") return randomText(schema, name, draws);
  if (type === "number" || type === "integer") return randomNumber({ ...schema, type }, name, draws);
  if (type === "boolean") return random.chance(0.5);
  if (type === "array") return randomList(schema, name, draws, depth);
  return type === "object" ? randomObject(schema, draws, depth) : null;
}
