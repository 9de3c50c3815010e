// Builds the playground's form from a tool's JSON Schema, and converts between the form's input and the call's
// arguments.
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
  /** The kind of input to show. A value that fits no simpler one is typed as JSON. */
  readonly control: "text" | "number" | "choice" | "list" | "group" | "json";
  readonly choices: readonly Json[];
  /** A group's fields, or the one field that stands for each item of a list. */
  readonly parts: readonly FormField[];
  readonly schema: JsonObject;
}

/** What has been typed: a list's items, a group's fields by name, or else text. A choice is held as its index. */
export type FormInput = string | readonly FormInput[] | { readonly [name: string]: FormInput };

/** A schema may refer to itself, so lists and groups deeper than this are typed as JSON. */
const MAX_DEPTH = 4;

export const displayText = (value: Json): string => (typeof value === "string" ? value : stringifyJson(value));

/** Resolves a local `$ref`, and unwraps "this or null", which is how Python servers describe an optional value. */
function resolveSchema(schema: Json | undefined, root: JsonObject): JsonObject {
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
  const schema = resolveSchema(property, root);
  const types = [schema.type].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const field = {
    name: "",
    required: true,
    description: typeof schema.description === "string" ? schema.description : "",
    example: displayText(listOf(schema.examples)[0] ?? schema.default ?? ""),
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

export function parseJsonInput(what: string, text: string): Json {
  try {
    return parseJson(text);
  } catch {
    throw new Error(`${what} is not valid JSON.`);
  }
}

/** The items entered in a list. A required list starts with one empty item. */
export function inputItems(field: FormField, input: FormInput | undefined): readonly FormInput[] {
  return Array.isArray(input) ? input : field.required ? [""] : [];
}

export function inputParts(input: FormInput | undefined): Readonly<Record<string, FormInput>> {
  return typeof input === "object" && !Array.isArray(input) ? (input as Record<string, FormInput>) : {};
}

/** The value of a filled field. Undefined for an empty one, which is left out of the call. */
export function inputValueOf(field: FormField, input: FormInput | undefined): Json | undefined {
  const { name, required, control, choices, parts } = field;
  if (control === "list") {
    const item = { ...(parts[0] as FormField), name: `An item of ${name}`, required: false };
    const values = inputItems(field, input)
      .map((each) => inputValueOf(item, each))
      .filter((value) => value !== undefined);
    return values.length > 0 || required ? values : undefined;
  }
  if (control === "group") {
    const filled = inputParts(input);
    const entries = parts
      .map((part) => [part.name, inputValueOf(part, ownValue(filled, part.name))] as const)
      .filter(([, value]) => value !== undefined);
    return required || !isBlank(filled) ? Object.fromEntries(entries) : undefined;
  }
  if (typeof input !== "string" || input === "") return undefined;
  if (control === "text") return input;
  if (control === "number") return numberFrom(input.trim()) ?? Number(input);
  return control === "choice" ? choices[Number(input)] : parseJsonInput(name, input);
}

export function isBlank(input: FormInput | undefined): boolean {
  return typeof input === "object" ? Object.values(input).every(isBlank) : !input;
}

function toFormInput({ control, choices, parts }: FormField, value: Json | undefined): FormInput {
  if (control === "list") return listOf(value).map((each) => toFormInput(parts[0] as FormField, each));
  if (control === "group") {
    return Object.fromEntries(
      parts.map((part) => [part.name, toFormInput(part, ownValue(objectOf(value), part.name))]),
    );
  }
  if (value === undefined) return "";
  if (control === "choice") return `${choices.findIndex((choice) => canonicalJson(choice) === canonicalJson(value))}`;
  // A one-line input drops line breaks.
  return control === "text" ? displayText(value).replace(/[\r\n]/g, "") : stringifyJson(value);
}

/** Fills the form from arguments that were typed as JSON. Throws rather than drop or change any of them. */
export function fillForm(form: FormField, args: JsonObject): FormInput {
  const input = toFormInput(form, args);
  const roundTripped = objectOf(inputValueOf(form, input));
  const lost = Object.keys(args).filter(
    (name) => !Object.hasOwn(roundTripped, name) || canonicalJson(roundTripped[name]) !== canonicalJson(args[name]),
  );
  if (lost.length === 0) return input;
  throw new Error(`The form can't hold ${lost.join(", ")} as typed. Call with the JSON, or change it first.`);
}
