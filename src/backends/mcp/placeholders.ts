import { didYouMean } from "../../errors/nearest.js";
import { isJsonObject, type Json, type JsonObject, own } from "../../world/json.js";
import type { Tables } from "../../world/table-spec.js";

/** Fills `${VAR}` and `${VAR:-default}`. As in a shell, the default also stands in for an empty variable. */
export function fillEnvironment(text: string, environment: NodeJS.ProcessEnv = process.env): string {
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
    const value = environment[name] || fallback;
    if (value === undefined) throw new Error(`${name} is not set. Set it, or give a default: \${${name}:-value}.`);
    return value;
  });
}

/** Stands for a random id, by which a server with no sessions can tell episodes apart. */
export const EPISODE_PLACEHOLDER = /\$episode\b/g;

export function fillScratch(text: string, scratch: string | undefined): string {
  return text.replace(/\$scratch\b|\$\{scratch\}/g, () => {
    if (scratch === undefined) throw new Error("$scratch exists only for a server that has a `command`.");
    return scratch;
  });
}

export interface ArgumentValues {
  readonly state: Tables;
  readonly scratch: string | undefined;
}

/** Fills a trusted call's arguments. The state's own text is data, and is never searched for placeholders. */
export function fillArguments(template: JsonObject, values: ArgumentValues): JsonObject {
  return Object.fromEntries(Object.entries(template).map(([key, value]) => [key, fill(value ?? null, values)]));
}

function fill(template: Json, values: ArgumentValues): Json {
  if (Array.isArray(template)) return template.map((item) => fill(item, values));
  if (isJsonObject(template)) return fillArguments(template, values);
  if (typeof template !== "string") return template;
  const match = /^\$state(?:\.(.+))?$/.exec(template) ?? /^\$\{state(?:\.(.+))?\}$/.exec(template);
  if (!match) return fillScratch(template, values.scratch);
  const { state } = values;
  const table = match[1];
  if (table === undefined) return state;
  const rows = own(state, table);
  if (!rows) throw new Error(`${template} names no table of this server.${didYouMean(table, Object.keys(state))}`);
  return rows;
}
