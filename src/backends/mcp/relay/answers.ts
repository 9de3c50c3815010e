// Checks an agent's answer to a tool's question, just as its arguments are checked, since a bad answer may crash a
// server.
import { isSpecType } from "@modelcontextprotocol/client";
import { isJsonObject, type Json, type JsonObject, objectOf, withDoubles } from "../../../world/index.js";
import { whyUnsendable } from "../../arguments/limits.js";
import { QUESTION_KINDS, QUESTION_METHODS, type Question, type QuestionKind } from "../../caller.js";

const SHAPES = {
  elicitation: { keys: ["action", "content"], type: "ElicitResult" },
  sampling: { keys: ["role", "content", "model", "stopReason"], type: "CreateMessageResult" },
  roots: { keys: ["roots"], type: "ListRootsResult" },
} as const;

/**
 * The kind of a question. It is undefined for those that we never support: any other method, a URL to open, or sampling
 * with tools.
 */
export function kindOf({ method, params }: Question): QuestionKind | undefined {
  if (params.mode === "url" || params.tools || params.toolChoice) return undefined;
  return QUESTION_KINDS.find((kind) => QUESTION_METHODS[kind] === method);
}

/** Says what in `values` does not fit `schema`, if anything. */
export type SchemaCheck = (schema: JsonObject, values: JsonObject) => Promise<string | undefined>;

/** Returns the answer in the form to send to the server, or a string that says what is wrong with it. */
export async function readAnswer(
  question: Question,
  raw: Json | undefined,
  checkSchema: SchemaCheck,
): Promise<JsonObject | string> {
  const { keys, type } = SHAPES[kindOf(question) as QuestionKind];
  const given = objectOf(raw);
  const answer = Object.fromEntries(keys.flatMap((key) => ((given[key] ?? null) === null ? [] : [[key, given[key]]])));
  if (whyUnsendable(answer)) return "it is too large, too deep or not valid Unicode";
  if (!isSpecType[type](withDoubles(answer))) return `it is no ${type}`;
  const schema = question.params.requestedSchema;
  if (answer.action === undefined || !isJsonObject(schema)) return answer;
  if (answer.action !== "accept") return { action: answer.action };
  const content = { ...defaultsOf(schema), ...objectOf(answer.content) };
  return (await checkSchema(schema, content)) ?? { ...answer, content };
}

/** The default values of an elicitation form's fields. */
function defaultsOf({ properties }: JsonObject): JsonObject {
  const defaults = Object.entries(objectOf(properties)).map(([name, field]) => [name, objectOf(field).default ?? null]);
  return Object.fromEntries(defaults.filter(([, value]) => value !== null));
}
