import { didYouMean, excerpt } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import { isJsonObject, type Json, type JsonObject, type Row, stringifyJson, type Tables } from "../../world/index.js";
import type { McpToolResult } from "./client/index.js";
import type { TrustedCall } from "./server-config.js";

/** Converts the result of a snapshot call to tables. Throws an error that says what is wrong with it. */
export function snapshotTables(call: TrustedCall, answer: McpToolResult): Tables {
  let value: Json | undefined = jsonOf(call, answer);
  for (const step of call.field?.split(".") ?? []) {
    if (!isJsonObject(value) || !Object.hasOwn(value, step)) {
      const found = isJsonObject(value) ? didYouMean(step, Object.keys(value)) : ` It has ${excerptOf(value)} there.`;
      throw new Error(`the result of ${call.tool} has no field "${call.field}".${found}`);
    }
    value = value[step];
  }
  if (call.table !== undefined) return { [call.table]: rowsOf(value) };
  if (!isJsonObject(value)) {
    throw new Error(
      `${call.tool} must return {table: [rows]}, and returned ${excerptOf(value)}. If it returns one table's rows, name it with \`table\`.`,
    );
  }
  return tablesOf(value);
}

export function tablesOf(snapshot: JsonObject): Tables {
  return Object.fromEntries(Object.entries(snapshot).map(([table, rows]) => [table, rowsOf(rows)]));
}

function jsonOf(call: TrustedCall, { result, text }: McpToolResult): Json {
  const structured = result?.structuredContent;
  if (!isJsonObject(structured)) return parse(call, text);
  // Structured content must be an object, so Python servers wrap any other return value as {result}.
  const wrapped = Object.keys(structured).join() === "result" && call.field?.split(".")[0] !== "result";
  if (!wrapped || (Array.isArray(structured.result) && call.table === undefined)) return structured;
  return typeof structured.result === "string" ? parse(call, structured.result) : (structured.result ?? null);
}

function parse(call: TrustedCall, text: string): Json {
  const value = tryParseJson(text);
  if (value !== undefined) return value;
  if (text.trim() === "") throw new Error(`the result of ${call.tool} is empty, and a snapshot must be JSON.`);
  const cause =
    NOT_JSON_CAUSES.find(([pattern]) => pattern.test(text))?.[1] ??
    "A snapshot tool must return JSON and nothing else.";
  throw new Error(`the result of ${call.tool} is not JSON. ${cause} It returned: ${excerpt(text)}`);
}

const excerptOf = (value: Json | undefined): string => excerpt(stringifyJson(value ?? null));

const NOT_JSON_CAUSES: readonly (readonly [sign: RegExp, cause: string])[] = [
  [
    /^\s*[[{(][\s[{(]{0,20}'/,
    "It looks like Python's str() of a value. Return json.dumps() of it, or read the database as a store.",
  ],
  [/[:[,] ?(NaN|-?Infinity)[,\]}]/, "JSON has no NaN or Infinity. Return null or text for them."],
  [/^\s*\{.*\}\n\{/, "It holds several values. Return them as one list or map."],
];

/** Turns a value of any shape into rows. Nothing is dropped, because a change in a dropped part would go ungraded. */
function rowsOf(value: Json | undefined): Row[] {
  const items: readonly Json[] = Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
  return items.map((item) => (isJsonObject(item) ? item : { value: item }));
}
