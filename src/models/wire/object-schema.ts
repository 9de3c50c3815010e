import { type JsonObject, objectOf, stringifyJson } from "../../world/index.js";
import { objectsIn, textOf } from "./wire-format.js";

/**
 * A tool's input schema as a plain object schema: Anthropic and OpenAI refuse `anyOf`, `oneOf` and `allOf` at the top.
 * The alternatives move into the description, and the tool still checks its arguments against the original.
 */
export function objectSchema(schema: JsonObject): JsonObject {
  const { anyOf, oneOf, allOf, ...rest } = schema;
  if (!anyOf && !oneOf && !allOf) return { ...rest, type: "object", properties: rest.properties ?? {} };

  const resolve = (branch: JsonObject): JsonObject => {
    const [, section = "", name = ""] = /^#\/(\$defs|definitions)\/(.+)$/.exec(textOf(branch.$ref)) ?? [];
    return { ...objectOf(objectOf(schema[section])[name]), ...branch };
  };
  const always = [rest, ...objectsIn(allOf).map(resolve)];
  const alternatives = [...objectsIn(anyOf), ...objectsIn(oneOf)].map(resolve);

  const schemasByProperty = new Map<string, Map<string, JsonObject>>();
  for (const { properties } of [...always, ...alternatives]) {
    for (const [name, property] of Object.entries(objectOf(properties))) {
      schemasByProperty.set(name, (schemasByProperty.get(name) ?? new Map()).set(stringifyJson(property), property));
    }
  }
  const properties = [...schemasByProperty].map(([name, distinct]) => {
    const all = [...distinct.values()];
    return [name, all.length === 1 ? all[0] : { anyOf: all }];
  });

  const choices = alternatives.map(requiredOf);
  const shared = (choices[0] ?? []).filter((name) => choices.every((names) => names.includes(name)));
  const note = choices.length > 0 ? `Give one of: ${choices.map((names) => `{${names.join(", ")}}`).join(", ")}.` : "";
  return {
    ...rest,
    type: "object",
    description: `${textOf(rest.description)} ${note}`.trim() || undefined,
    properties: Object.fromEntries(properties),
    required: [...new Set([...always.flatMap(requiredOf), ...shared])],
  };
}

const requiredOf = ({ required }: JsonObject): string[] => (Array.isArray(required) ? required.map(textOf) : []);
