// Adapts arguments to a tool's JSON Schema: drops nulls that mean "not given", and parses values that were sent as
// text.
import {
  deeperThan,
  excessParts,
  holdsLeaf,
  isExactNumber,
  isJsonObject,
  isWhole,
  type Json,
  type JsonObject,
  listOf,
  longInteger,
  maxExactNumbers,
  objectOf,
  ownValue,
  parseJson,
} from "../../world/index.js";
import type { ToolSpec } from "../backend.js";
import { holdsInfinity } from "./limits.js";

/**
 * One of the alternatives that a schema allows for a value. Only the keywords that decide types are read, and the tool
 * checks the rest.
 */
interface Shape {
  /** Undefined allows every type. */
  readonly types: readonly Json[] | undefined;
  readonly schema: JsonObject;
}

const ANY: readonly Shape[] = [{ types: undefined, schema: {} }];
/** Limits how many references are followed, so that a cycle of them ends. */
const MAX_REFERENCES = 16;
/** How deep a value that came as JSON text may nest. */
const MAX_CONVERTED_DEPTH = 32;

function typeOf(value: Json | undefined): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (isExactNumber(value)) return isWhole(value) ? "integer" : "number";
  return Number.isInteger(value) ? "integer" : typeof value;
}

function allows({ types }: Shape, type: string): boolean {
  return !types || types.includes(type) || (type === "integer" && types.includes("number"));
}

function resolve(reference: string, root: JsonObject): Json | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  const steps = reference.split("/").slice(1);
  return steps.reduce<Json | undefined>(
    (node, step) => ownValue(objectOf(node), step.replaceAll("~1", "/").replaceAll("~0", "~")),
    root,
  );
}

function ownShape(schema: JsonObject): Shape {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  const declared = typeof schema.type === "string" ? [schema.type] : schema.type;
  const types = Array.isArray(values) ? values.map(typeOf) : Array.isArray(declared) ? declared : undefined;
  return { types: types && schema.nullable === true ? [...types, "null"] : types, schema };
}

/** The shape of the values that match both shapes. */
function intersect(a: Shape, b: Shape): Shape {
  const types = a.types && b.types ? [...a.types, ...b.types] : (a.types ?? b.types);
  const properties = { ...objectOf(a.schema.properties), ...objectOf(b.schema.properties) };
  const required = [...listOf(a.schema.required), ...listOf(b.schema.required)];
  return {
    types: types?.filter((type) => typeof type === "string" && allows(a, type) && allows(b, type)),
    schema: { ...a.schema, ...b.schema, properties, required },
  };
}

const knownShapes = new WeakMap<JsonObject, readonly Shape[]>();
const MAX_SHAPES = 256;

function shapesOf(schema: Json | undefined, root: JsonObject, references = 0): readonly Shape[] {
  if (schema === false) return [];
  if (!isJsonObject(schema) || references > MAX_REFERENCES) return ANY;
  let shapes = knownShapes.get(schema);
  if (shapes) return shapes;
  const shapesOfPart = (part: Json | undefined): readonly Shape[] => shapesOf(part, root, references + 1);
  const conditions = [
    ...(typeof schema.$ref === "string" ? [shapesOfPart(resolve(schema.$ref, root))] : []),
    ...listOf(schema.allOf).map(shapesOfPart),
    ...[schema.anyOf, schema.oneOf].filter(Array.isArray).map((branches) => branches.flatMap(shapesOfPart)),
  ];
  shapes = [ownShape(schema)];
  for (const condition of conditions) {
    shapes = shapes.flatMap((shape) => condition.map((other) => intersect(shape, other)));
    if (shapes.length > MAX_SHAPES) shapes = ANY;
  }
  knownShapes.set(schema, shapes);
  return shapes;
}

/**
 * Parses the text as JSON if the shapes allow the parsed value and don't allow a string. Otherwise returns the text.
 */
function parseIfExpected(text: string, shapes: readonly Shape[]): Json {
  if (shapes.some((shape) => allows(shape, "string")) || excessParts(Buffer.from(text))) return text;
  let value: Json;
  try {
    value = parseJson(text === "True" || text === "False" ? text.toLowerCase() : text, maxExactNumbers());
  } catch {
    return text;
  }
  if (!shapes.some((shape) => allows(shape, typeOf(value)))) return text;
  return deeperThan(value, MAX_CONVERTED_DEPTH) || holdsInfinity(value) ? text : value;
}

type Change = "nulls" | "types" | "integers";

/** Applies `change` throughout a value. Only the objects and lists that hold a changed part are copied. */
function rewrite(value: Json, shapes: readonly Shape[], root: JsonObject, change: Change): Json {
  if (typeof value === "string") {
    const read =
      change === "types" || (change === "integers" && longInteger(value)) ? parseIfExpected(value, shapes) : value;
    return read === value ? value : rewrite(read, shapes, root, change);
  }
  if (typeof value !== "object" || value === null || isExactNumber(value)) return value;
  const schemas = shapes.filter((shape) => allows(shape, typeOf(value))).map(({ schema }) => schema);
  if (schemas.length === 0 || shapes === ANY) return value;
  let changed = false;
  const rewritePart = (part: Json, partShapes: readonly Shape[]): Json => {
    const rewritten = rewrite(part, partShapes, root, change);
    changed ||= rewritten !== part;
    return rewritten;
  };

  if (Array.isArray(value)) {
    const tuples = schemas.map(({ prefixItems, items }) => listOf(prefixItems ?? items));
    const rest = schemas.flatMap(({ items }) => shapesOf(items, root));
    const items = value.map((item, at) =>
      rewritePart(
        item,
        tuples.some((tuple) => at < tuple.length) ? tuples.flatMap((t) => shapesOf(t[at], root)) : rest,
      ),
    );
    return changed ? items : value;
  }

  const others = schemas.flatMap((each) => (each.patternProperties ? ANY : shapesOf(each.additionalProperties, root)));
  const entries: [string, Json][] = [];
  for (const key of Object.keys(value)) {
    const part = (value as JsonObject)[key] as Json;
    const declared = schemas.flatMap(({ properties }) => ownValue(objectOf(properties), key) ?? []);
    // The tool will refuse an unknown key anyway, so the object is left as it is.
    if (declared.length === 0 && others.length === 0) return value;
    const partShapes = declared.length ? declared.flatMap((each) => shapesOf(each, root)) : others;
    const isLeftOut =
      change === "nulls" &&
      part === null &&
      declared.length > 0 &&
      !partShapes.some((shape) => allows(shape, "null")) &&
      schemas.some(({ required }) => !listOf(required).includes(key));
    if (isLeftOut) changed = true;
    else entries.push([key, rewritePart(part, partShapes)]);
  }
  return changed ? Object.fromEntries(entries) : value;
}

/** Drops each null that stands for an omitted optional argument, at any depth. A null that the schema allows stays. */
export function withoutNulls(args: JsonObject, schema: JsonObject): JsonObject {
  return rewrite(args, shapesOf(schema, schema), schema, "nulls") as JsonObject;
}

/**
 * Parses each string that spells the number, boolean, list or object that the schema asks for. Returns `args` itself if
 * there is none.
 */
export function withDeclaredTypes(args: JsonObject, schema: JsonObject): JsonObject {
  return rewrite(args, shapesOf(schema, schema), schema, "types") as JsonObject;
}

const LONG_DIGITS = /^-?\d{16}/;

/**
 * In a solution's arguments, turns each long integer that YAML read as text into a number, if the schema doesn't allow
 * text there.
 */
export function withLongIntegers(args: JsonObject, name: string, tools: readonly ToolSpec[]): JsonObject {
  if (!holdsLeaf(args, (leaf) => typeof leaf === "string" && LONG_DIGITS.test(leaf))) return args;
  const schema = tools.find((tool) => tool.name === name)?.inputSchema;
  return schema ? (rewrite(args, shapesOf(schema, schema), schema, "integers") as JsonObject) : args;
}
