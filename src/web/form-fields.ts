import { isJsonObject, type Json, type JsonObject, listOf, objectOf } from "../world/json.js";

/** One argument of a tool, as a form asks for it. */
export interface FormField {
  readonly name: string;
  readonly required: boolean;
  readonly description: string;
  readonly example: string;
  /** Whatever has no simpler control is typed as JSON. */
  readonly control: "text" | "number" | "choice" | "json";
  readonly choices: readonly Json[];
  readonly schema: JsonObject;
}

export const shown = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));

/** Looks through a local reference, and through "this or null", which is how Python servers write an optional value. */
function plainSchema(schema: Json | undefined, root: JsonObject): JsonObject {
  if (!isJsonObject(schema)) return {};
  const options = listOf(schema.anyOf ?? schema.oneOf).filter((each) => !isJsonObject(each) || each.type !== "null");
  const inner = options.length === 1 && isJsonObject(options[0]) ? options[0] : schema;
  const path = typeof inner.$ref === "string" ? inner.$ref.split("/").slice(1) : undefined;
  const target = path?.reduce<Json | undefined>((at, key) => (isJsonObject(at) ? at[key] : undefined), root);
  return { ...(isJsonObject(target) && target), ...inner, ...schema };
}

export function formFields(inputSchema: JsonObject): FormField[] {
  const properties = objectOf(inputSchema.properties);
  return Object.entries(properties).map(([name, property]) => {
    const schema = plainSchema(property, inputSchema);
    const types = [schema.type].flat().filter((type) => type !== "null");
    const type = types.length === 1 ? types[0] : undefined;
    const choices = type === "boolean" ? [true, false] : listOf(schema.enum);
    const simple = type === "string" ? "text" : type === "number" || type === "integer" ? "number" : "json";
    const example = listOf(schema.examples)[0] ?? schema.default ?? "";
    return {
      name,
      required: listOf(inputSchema.required).includes(name),
      description: typeof schema.description === "string" ? schema.description : "",
      example: shown(example),
      control: choices.length > 0 ? "choice" : simple,
      choices,
      schema,
    };
  });
}

export function parseTyped(what: string, text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${what} is not valid JSON.`);
  }
}

/** The arguments of a filled form. A choice is given by its index, and an empty field is left out. */
export function formArguments(fields: readonly FormField[], typed: (name: string) => string): JsonObject {
  const read = ({ name, control, choices }: FormField): Json | undefined => {
    if (control === "text") return typed(name);
    if (control === "number") return Number(typed(name));
    return control === "choice" ? choices[Number(typed(name))] : parseTyped(name, typed(name));
  };
  return Object.fromEntries(fields.filter(({ name }) => typed(name) !== "").map((field) => [field.name, read(field)]));
}
