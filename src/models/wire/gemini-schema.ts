import { isJsonObject, type Json, type JsonObject, objectOf, stringifyJson } from "../../world/index.js";
import { objectsIn, textOf } from "./wire-format.js";

/** The JSON Schema keywords that Gemini's `Schema` has too. Gemini refuses a request with a keyword that it lacks. */
const SUPPORTED_KEYWORDS = new Set([
  ...["title", "default", "nullable", "minimum", "maximum", "pattern"],
  ...["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"],
]);

/** These keywords tell a model nothing, so they are not even moved into the description. */
const DROPPED_KEYWORDS = /^(?:\$|definitions$)/;

/** References are inlined, and this bounds the size of the result. */
const MAX_REFERENCES = 200;

/**
 * Converts a tool's input schema to the subset of OpenAPI that Gemini accepts. Constraints that the subset can't
 * express move into the description, and the tool still checks its arguments against the original.
 */
export function geminiSchema(root: JsonObject): JsonObject {
  let references = 0;

  function convert(schema: JsonObject, openRefs: readonly string[]): JsonObject {
    const { $ref, allOf, ...own } = schema;
    if (typeof $ref === "string") {
      const target = resolveReference(root, $ref);
      if (openRefs.includes($ref) || ++references > MAX_REFERENCES) return { type: textOf(target.type) || "object" };
      return convert([target, { ...own, allOf }].reduce(mergeSchemas), [...openRefs, $ref]);
    }
    if (allOf) return convert([own, ...objectsIn(allOf)].reduce(mergeSchemas), openRefs);

    const { type, properties, required, items, anyOf, oneOf, description, ...rest } = own;
    const inner = (part: Json | undefined): JsonObject => convert(objectOf(part), openRefs);
    const types = [type].flat().filter((each) => typeof each === "string");
    const nonNullTypes = types.filter((each) => each !== "null");
    const branches =
      nonNullTypes.length > 1 ? nonNullTypes.map((each) => ({ type: each, properties, required, items })) : [];
    const options = [...objectsIn(anyOf), ...objectsIn(oneOf), ...branches];
    const nonNullOptions = options.filter((option) => option.type !== "null");
    const nullable =
      nonNullTypes.length < types.length || nonNullOptions.length < options.length ? { nullable: true } : {};
    const [only] = nonNullOptions;
    if (only && nonNullOptions.length === 1) {
      return inner(mergeSchemas({ ...own, anyOf: undefined, oneOf: undefined, ...nullable }, only));
    }

    const { kept, notes } = splitKeywords(rest);
    const kind = nonNullTypes.length === 1 ? nonNullTypes[0] : undefined;
    const fields = branches.length === 0 && isJsonObject(properties) ? Object.entries(properties) : undefined;
    const names = Array.isArray(required) ? required.filter((name) => fields?.some(([field]) => field === name)) : [];
    return {
      ...kept,
      ...nullable,
      type: kind ?? kept.type,
      description: [textOf(description), ...notes].join(" ").trim() || undefined,
      properties: fields && Object.fromEntries(fields.map(([name, field]) => [name, inner(field)])),
      required: names.length > 0 ? names : undefined,
      items: kind === "array" ? inner(items) : undefined,
      anyOf: nonNullOptions.length > 0 ? nonNullOptions.map(inner) : undefined,
    };
  }

  return convert(root, ["#"]);
}

/** Splits a schema's plain keywords into those that Gemini takes, and sentences about the others. */
function splitKeywords({ const: constant, ...keywords }: JsonObject): { kept: JsonObject; notes: string[] } {
  const kept: Record<string, Json> = {};
  const notes: string[] = [];
  for (const [key, value] of Object.entries(constant === undefined ? keywords : { ...keywords, enum: [constant] })) {
    if (value === undefined || DROPPED_KEYWORDS.test(key) || (key === "additionalProperties" && !isJsonObject(value)))
      continue;
    const choices = key === "enum" && Array.isArray(value) ? value.filter((choice) => choice !== null) : [];
    if (choices.length > 0 && choices.every((choice) => typeof choice === "string")) {
      Object.assign(kept, { type: "string", enum: choices });
    } else if (SUPPORTED_KEYWORDS.has(key) || (key === "format" && value === "date-time")) kept[key] = value;
    else notes.push(`(${key}: ${stringifyJson(value)})`);
  }
  return { kept, notes };
}

/** Merges two schemas that both apply. Where they have the same keyword, the second wins. */
function mergeSchemas(a: JsonObject, b: JsonObject): JsonObject {
  const given = Object.entries(b).filter(([, value]) => value !== undefined);
  return {
    ...a,
    ...Object.fromEntries(given),
    properties: (a.properties ?? b.properties) && { ...objectOf(a.properties), ...objectOf(b.properties) },
    required: [...new Set([a.required ?? [], b.required ?? []].flat())],
  };
}

function resolveReference(root: JsonObject, reference: string): JsonObject {
  const steps = reference.split("/").slice(1);
  const step = (at: unknown, name: string): unknown =>
    typeof at === "object" && at !== null
      ? Reflect.get(at, name.replaceAll("~1", "/").replaceAll("~0", "~"))
      : undefined;
  return objectOf(steps.reduce(step, root));
}
