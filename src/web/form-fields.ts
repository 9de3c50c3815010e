import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  listOf,
  numberFrom,
  objectOf,
  ownValue,
  parseJson,
  stringifyJson,
} from "../world/index.js";

/** One argument of a tool, or one part of an argument, as a form asks for it. */
export interface FormField {
  readonly name: string;
  readonly required: boolean;
  readonly description: string;
  readonly example: string;
  /** Whatever has no simpler control is typed as JSON. */
  readonly control: "text" | "number" | "choice" | "list" | "group" | "json";
  readonly choices: readonly Json[];
  /** A group's fields, or the one field that stands for each item of a list. */
  readonly parts: readonly FormField[];
  readonly schema: JsonObject;
}

/** What has been typed: a list's items, a group's fields by name, or else text. A choice is held as its index. */
export type Typed = string | readonly Typed[] | { readonly [name: string]: Typed };

/** A schema may refer to itself, so lists and groups deeper than this are typed as JSON. */
const MAX_DEPTH = 4;

export const shown = (value: Json): string => (typeof value === "string" ? value : stringifyJson(value));

/** Looks through a local reference, and through "this or null", which is how Python servers write an optional value. */
function plainSchema(schema: Json | undefined, root: JsonObject): JsonObject {
  if (!isJsonObject(schema)) return {};
  const options = listOf(schema.anyOf ?? schema.oneOf).filter((each) => !isJsonObject(each) || each.type !== "null");
  const inner = options.length === 1 && isJsonObject(options[0]) ? options[0] : schema;
  const path = typeof inner.$ref === "string" ? inner.$ref.split("/").slice(1) : undefined;
  const target = path?.reduce<Json | undefined>((at, key) => (isJsonObject(at) ? at[key] : undefined), root);
  return { ...(isJsonObject(target) && target), ...inner, ...schema };
}

function partsOf(schema: JsonObject, root: JsonObject, depth: number): FormField[] {
  return Object.entries(objectOf(schema.properties)).map(([name, property]) => ({
    ...fieldOf(property, root, depth + 1),
    name,
    required: listOf(schema.required).includes(name),
  }));
}

function fieldOf(property: Json | undefined, root: JsonObject, depth: number): FormField {
  const schema = plainSchema(property, root);
  const types = [schema.type].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const field = {
    name: "",
    required: true,
    description: typeof schema.description === "string" ? schema.description : "",
    example: shown(listOf(schema.examples)[0] ?? schema.default ?? ""),
    choices: type === "boolean" ? [true, false] : listOf(schema.enum),
    parts: [],
    schema,
  };
  if (field.choices.length > 0) return { ...field, control: "choice" };
  if (type === "string") return { ...field, control: "text" };
  if (type === "number" || type === "integer") return { ...field, control: "number" };
  if (depth >= MAX_DEPTH) return { ...field, control: "json" };
  if (type === "array" && isJsonObject(schema.items)) {
    return { ...field, control: "list", parts: [fieldOf(schema.items, root, depth + 1)] };
  }
  const parts = type === "object" ? partsOf(schema, root, depth) : [];
  return { ...field, control: parts.length > 0 ? "group" : "json", parts };
}

/** A tool's arguments, as one group. */
export function argumentsField(inputSchema: JsonObject): FormField {
  const parts = partsOf(inputSchema, inputSchema, 0);
  const blank = { name: "", description: "", example: "", choices: [] };
  return { ...blank, required: true, control: "group", parts, schema: inputSchema };
}

export function parseTyped(what: string, text: string): Json {
  try {
    return parseJson(text);
  } catch {
    throw new Error(`${what} is not valid JSON.`);
  }
}

/** A required list starts with one item to fill in. */
export function typedItems(field: FormField, typed: Typed | undefined): readonly Typed[] {
  return Array.isArray(typed) ? typed : field.required ? [""] : [];
}

export function typedParts(typed: Typed | undefined): Readonly<Record<string, Typed>> {
  return typeof typed === "object" && !Array.isArray(typed) ? (typed as Record<string, Typed>) : {};
}

/** The value of a filled field. Undefined for an empty one, which is left out of the call. */
export function typedValue(field: FormField, typed: Typed | undefined): Json | undefined {
  const { name, required, control, choices, parts } = field;
  if (control === "list") {
    const item = { ...(parts[0] as FormField), name: `An item of ${name}`, required: false };
    const values = typedItems(field, typed)
      .map((each) => typedValue(item, each))
      .filter((value) => value !== undefined);
    return values.length > 0 || required ? values : undefined;
  }
  if (control === "group") {
    const filled = typedParts(typed);
    const entries = parts
      .map((part) => [part.name, typedValue(part, ownValue(filled, part.name))] as const)
      .filter(([, value]) => value !== undefined);
    return required || !isBlank(filled) ? Object.fromEntries(entries) : undefined;
  }
  if (typeof typed !== "string" || typed === "") return undefined;
  if (control === "text") return typed;
  if (control === "number") return numberFrom(typed.trim()) ?? Number(typed);
  return control === "choice" ? choices[Number(typed)] : parseTyped(name, typed);
}

export function isBlank(typed: Typed | undefined): boolean {
  return typeof typed === "object" ? Object.values(typed).every(isBlank) : !typed;
}

function typedFrom({ control, choices, parts }: FormField, value: Json | undefined): Typed {
  if (control === "list") return listOf(value).map((each) => typedFrom(parts[0] as FormField, each));
  if (control === "group") {
    return Object.fromEntries(parts.map((part) => [part.name, typedFrom(part, ownValue(objectOf(value), part.name))]));
  }
  if (value === undefined) return "";
  if (control === "choice") return `${choices.findIndex((choice) => canonicalJson(choice) === canonicalJson(value))}`;
  // A one-line input drops line breaks.
  return control === "text" ? shown(value).replace(/[\r\n]/g, "") : stringifyJson(value);
}

/** Fills the form from arguments that were typed as JSON. Throws rather than drop or change any of them. */
export function fillForm(form: FormField, args: JsonObject): Typed {
  const typed = typedFrom(form, args);
  const held = objectOf(typedValue(form, typed));
  const lost = Object.keys(args).filter(
    (name) => !Object.hasOwn(held, name) || canonicalJson(held[name]) !== canonicalJson(args[name]),
  );
  if (lost.length === 0) return typed;
  throw new Error(`The form can't hold ${lost.join(", ")} as typed. Call with the JSON, or change it first.`);
}
