// Adds advice to an error about a YAML value of the wrong type, such as "Put quotes around it."
import { isJsonObject } from "../world/index.js";

const WRONG_TYPE = /expected (.+), received (\w+)$/;

const FILE_NAME = /^\S.*\.(csv|tsv|jsonl?|ndjson|ya?ml|xlsx?|sql|db|sqlite3?|txt|md)$/i;

/** How to describe each type to an author, by zod's name for it. */
const TYPE_DESCRIPTIONS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "a map, such as { key: value }",
  record: "a map, such as { key: value }",
};

/** Whether a map was probably meant as a sentence: YAML reads `- Say this: hello` as a map. */
function isSentence(value: unknown): boolean {
  const entries = isJsonObject(value) ? Object.entries(value) : [];
  const [key = "", text] = entries[0] ?? [];
  return entries.length === 1 && (/\s/.test(key) || (/^\p{Lu}/u.test(key) && typeof text === "string"));
}

function advice(expected: readonly string[], received: string, value: unknown): string {
  if (received === "null") return "Give it a value, or remove the key.";
  if (expected.includes("string")) {
    if (received === "number" || received === "boolean") return "Put quotes around it.";
    if (isSentence(value)) return 'YAML reads text that holds ": " as a map. Put quotes around it.';
  }
  const descriptions = [...new Set(expected.map((type) => TYPE_DESCRIPTIONS[type] ?? type))].join(", or ");
  if (typeof value === "string") {
    const holdsValues = expected.some((type) => ["array", "object", "record"].includes(type));
    if (holdsValues && FILE_NAME.test(value))
      return `This key takes no file. Write the values here, as ${descriptions}.`;
    if (expected.includes("boolean") && /^(true|false)$/i.test(value)) return "Write it without quotes.";
    const takesNumbers = expected.includes("number") || expected.includes("int");
    if (takesNumbers && /^[+-]?[\d.]+$/.test(value))
      return "Write it without quotes, a + or zeros in front, and below 2^53.";
  }
  const isContainer = received === "object" || received === "array";
  return isContainer && expected.join() === "string"
    ? `Write one piece of text here, not a ${received === "array" ? "list" : "map"}.`
    : `Write ${descriptions}.`;
}

/** Appends advice to a schema's error message about `value`, if the error is about its type. */
export function withAdvice(message: string, value: unknown): string {
  const [, expected, received = ""] = WRONG_TYPE.exec(message) ?? [];
  return expected ? `${message}. ${advice(expected.split(" or "), received, value)}` : message;
}
