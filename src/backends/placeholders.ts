// Fills placeholders such as `$episode`, `$store.db.path` and `$env.NAME` in the configuration of servers and stores.
import { didYouMean } from "../errors/index.js";
import { isJsonObject, type Json, type JsonObject, ownValue, type Tables } from "../world/index.js";

/** Values by their names without the `$`, such as `episode` and `store.db.path`. */
export type Placeholders = Readonly<Record<string, string>>;

export interface FillOptions {
  /** Also fills `${VAR}` and `${VAR:-default}`. This is off for commands, where they are left for the shell. */
  readonly braces?: boolean;
  /** Called for each of the operator's environment variables that is used. */
  onVariable?(name: string, value: string): void;
}

const PLACEHOLDER =
  /\$(scratch|shared|episode|now|store\.\w+(?:\.\w+)?)\b|\$\{(scratch)\}|\$env\.(\w+)|\$\{(\w+)(?::-([^}]*))?\}/g;

/** The names of the placeholders in a text, leaving out environment variables. */
export const placeholdersIn = (text: string): string[] =>
  [...text.matchAll(PLACEHOLDER)].flatMap(([, name, braced]) => name ?? braced ?? []);

/** The error message for a placeholder that has no value. */
export function missingPlaceholderMessage(name: string, known: readonly string[]): string {
  if (name === "scratch") return "$scratch exists only for a server that has a `command`.";
  const stores = known.filter((each) => each.startsWith("store.")).map((each) => `$${each}`);
  if (!name.startsWith("store.")) return `$${name} has no value here.`;
  return `There is no $${name}. ${stores.length ? `There are ${stores.join(", ")}.` : 'Declare the store under "stores".'}`;
}

/**
 * Fills the placeholders in one pass, so that a filled-in value is never searched for more. Throws if one has no value.
 */
export function fillText(text: string, values: Placeholders, { braces, onVariable }: FillOptions = {}): string {
  return text.replace(PLACEHOLDER, (whole, bare, braced, variable, shellVariable, fallback: string | undefined) => {
    const name: string | undefined = bare ?? braced;
    if (name !== undefined) {
      const value = ownValue(values, name);
      if (value === undefined) throw new Error(missingPlaceholderMessage(name, Object.keys(values)));
      return value;
    }
    if (shellVariable && !braces) return whole;
    // As in a shell, a default also stands in for an empty variable.
    const value = variable ? process.env[variable] : process.env[shellVariable] || fallback;
    if (value === undefined) {
      const fix = variable ? "Set it." : `Set it, or give a default: \${${shellVariable}:-value}.`;
      throw new Error(`${variable ?? shellVariable} is not set. ${fix}`);
    }
    onVariable?.(variable ?? shellVariable, value);
    return value;
  });
}

/** Fills only `${VAR}` and `${VAR:-default}`, from the environment. */
export const fillEnvironment = (text: string): string =>
  text.replace(/\$\{\w+(?::-[^}]*)?\}/g, (variable) => fillText(variable, {}, { braces: true }));

export function fillValues(record: object | undefined, fill: (text: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record ?? {}).map(([name, value]) => [name, fill(String(value))]));
}

export interface ArgumentValues {
  readonly state: Tables;
  fill(text: string): string;
}

/**
 * Fills the arguments of a setup or snapshot call. The text inside `$state` is data, and is never searched for
 * placeholders.
 */
export function fillArguments(template: JsonObject, values: ArgumentValues): JsonObject {
  return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, fill(value ?? null, values)]));
}

function fill(template: Json, values: ArgumentValues): Json {
  if (Array.isArray(template)) return template.map((item) => fill(item, values));
  if (isJsonObject(template)) return fillArguments(template, values);
  if (typeof template !== "string") return template;
  const match = /^\$state(?:\.(.+))?$/.exec(template) ?? /^\$\{state(?:\.(.+))?\}$/.exec(template);
  if (!match) return values.fill(template);
  const { state } = values;
  const table = match[1];
  if (table === undefined) return state;
  const rows = ownValue(state, table);
  if (!rows) throw new Error(`${template} names no table of this server.${didYouMean(table, Object.keys(state))}`);
  return rows;
}
