// Validates values that may hold exact numbers against Zod schemas, whose number types take only doubles.
import type { z } from "zod";
import { type Problem, schemaProblems } from "../errors/index.js";
import { isExactNumber, isWhole } from "./exact-number.js";
import { deeperThan, withDoubles } from "./json.js";

type Parse = <Schema extends z.ZodType>(schema: Schema, value: unknown) => z.ZodSafeParseResult<z.output<Schema>>;

const safeParse: Parse = (schema, value) => schema.safeParse(value);

/** Deeper values are refused everywhere anyway. The limit also stops the walk on a circular value. */
const MAX_DEPTH = 512;

/**
 * Rounds each exact fraction to a double, which is close enough. A whole number is left exact, since it may be an id.
 */
function withShortFractions(value: unknown): unknown {
  return deeperThan(value, MAX_DEPTH) ? value : withDoubles(value, (number) => !isWhole(number));
}

/** Parses, and rounds long fractions, such as C's 0.10000000000000001, when the schema refuses them as they are. */
export function parseWithRounding<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  parse = safeParse,
): z.ZodSafeParseResult<z.output<Schema>> {
  const parsed = parse(schema, value);
  if (parsed.success) return parsed;
  const rounded = withShortFractions(value);
  return Object.is(rounded, value) ? parsed : parse(schema, rounded);
}

function exactNumberMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (!isExactNumber(issue.input)) return undefined;
  if (issue.code === "unrecognized_keys") return "Invalid input: expected object, received number";
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected !== "number" && issue.expected !== "int")
    return `Invalid input: expected ${issue.expected}, received number`;
  return "This number has more digits than the field can hold.";
}

/** Lists the reasons why `parseWithRounding` refuses a value. */
export function roundingProblems(schema: z.ZodType, value: unknown): Problem[] {
  return schemaProblems(schema, withShortFractions(value), exactNumberMessage);
}
