// Zod knows only doubles. These read a value that may hold exact numbers with a schema that may not take them.
import type { z } from "zod";
import { type Problem, schemaProblems } from "../errors/index.js";
import { isExactNumber, isWhole } from "./exact-number.js";
import { deeperThan, withDoubles } from "./json.js";

type Parse = <Schema extends z.ZodType>(schema: Schema, value: unknown) => z.ZodSafeParseResult<z.output<Schema>>;

const safeParse: Parse = (schema, value) => schema.safeParse(value);

/** Deeper values are refused everywhere, and code can make one that holds itself. */
const MAX_DEPTH = 512;

/** A fraction with more digits than a double has is as good as that double. A whole number is not: it may be an id. */
function withShortFractions(value: unknown): unknown {
  return deeperThan(value, MAX_DEPTH) ? value : withDoubles(value, (number) => !isWhole(number));
}

/** Parses, and rounds long fractions, such as C's 0.10000000000000001, when the schema refuses them as they are. */
export function parseRounding<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  parse = safeParse,
): z.ZodSafeParseResult<z.output<Schema>> {
  const parsed = parse(schema, value);
  if (parsed.success) return parsed;
  const rounded = withShortFractions(value);
  return Object.is(rounded, value) ? parsed : parse(schema, rounded);
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (!isExactNumber(issue.input)) return undefined;
  if (issue.code === "unrecognized_keys") return "Invalid input: expected object, received number";
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected !== "number" && issue.expected !== "int")
    return `Invalid input: expected ${issue.expected}, received number`;
  return "This number has more digits than the field can hold.";
}

/** Why `parseRounding` refuses a value. */
export function roundingProblems(schema: z.ZodType, value: unknown): Problem[] {
  return schemaProblems(schema, withShortFractions(value), wording);
}
