// Turns zod's issues into short messages that name the likeliest cause first.
import { z } from "zod";
import { didYouMean, MAX_QUOTED_CHARS, quote } from "./message-text.js";

/** The keys and indexes that lead to a part of a value. */
export type ValuePath = readonly (string | number)[];

export interface Problem {
  readonly path: ValuePath;
  readonly message: string;
}

/** Formats a path, as in `expect.created.rentals[1].price`. */
function pathText(path: ValuePath): string {
  return path
    .map((step, at) => (typeof step === "number" ? `[${step}]` : `${at ? "." : ""}${step.slice(0, MAX_QUOTED_CHARS)}`))
    .join("");
}

export function problemText({ path, message }: Problem): string {
  return path.length ? `${pathText(path)}: ${message}` : message;
}

/** Rewords two common issues. Returning undefined keeps zod's own message. */
function defaultMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const shape = (issue.inst as z.ZodObject | undefined)?.shape ?? {};
    return `Unknown key ${quote(key)}.${didYouMean(key, Object.keys(shape))}`;
  }
  if (issue.input === undefined && issue.code !== "custom") return "Required, but missing.";
  return undefined;
}

/**
 * The issues of the union branch that the value came closest to matching: the branch with the deepest issue, and then
 * the one with the fewest.
 */
function closestBranch(branches: readonly (readonly z.core.$ZodIssue[])[]): readonly z.core.$ZodIssue[] | undefined {
  const depth = (issues: readonly z.core.$ZodIssue[]): number =>
    issues.reduce((max, issue) => Math.max(max, issue.path.length + (issue.code === "invalid_type" ? 0 : 0.5)), 0);
  return [...branches].sort((a, b) => depth(b) - depth(a) || a.length - b.length)[0];
}

/** If no branch of a union accepts the value's type, returns one message that lists all the accepted types. */
function unionTypeMessage(branches: readonly (readonly z.core.$ZodIssue[])[]): string | undefined {
  const matches = branches.map((issues) => {
    const [first] = issues;
    return first?.path.length === 0
      ? /^Invalid input: expected ([^,]+)(?:, received (\w+))?$/.exec(first.message)
      : null;
  });
  const received = matches.find((match) => match?.[2])?.[2];
  if (!received || !matches.every(Boolean)) return undefined;
  const expected = new Set(matches.map((match) => match?.[1]));
  return `Invalid input: expected ${[...expected].join(" or ")}, received ${received}`;
}

function flatten(issues: readonly z.core.$ZodIssue[], parentPath: ValuePath): Problem[] {
  // A misspelt key also makes the right one missing, and the misspelling is the cause.
  const ordered = issues.toSorted((a, b) => +(b.code === "unrecognized_keys") - +(a.code === "unrecognized_keys"));
  return ordered.flatMap((issue) => {
    const path = [...parentPath, ...(issue.path as ValuePath)];
    const typeMessage = issue.code === "invalid_union" ? unionTypeMessage(issue.errors) : undefined;
    if (typeMessage) return [{ path, message: typeMessage }];
    const branch = issue.code === "invalid_union" ? closestBranch(issue.errors) : undefined;
    if (branch) return flatten(branch, path);
    if (issue.code === "invalid_key") return flatten(issue.issues, path);
    const [unknownKey] = issue.code === "unrecognized_keys" ? issue.keys : [];
    return [{ path: unknownKey === undefined ? path : [...path, unknownKey], message: issue.message }];
  });
}

/** Makes zod stop at the first value of a wrong type. Listing a megabyte of them would block the server for seconds. */
const ABORT_EARLY = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

/** In an input with more values than this, only the first problem is reported. */
const MAX_VALUES_FULLY_CHECKED = 2000;

const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

/**
 * `safeParse` for input from a client or an agent. A schema is compiled on first use, so pass the same object each
 * time.
 */
export function parseUntrusted<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.ZodSafeParseResult<z.output<Schema>> {
  let fast = compiledSchemas.get(schema);
  if (!fast) {
    fast = z.compile(schema);
    compiledSchemas.set(schema, fast);
  }
  return (fast as Schema).safeParse(value, ABORT_EARLY);
}

/** What is left of `budget` after counting the values in `value`; negative as soon as it runs out. */
function budgetAfter(value: unknown, budget: number): number {
  let left = budget - 1;
  if (typeof value !== "object" || value === null) return left;
  for (const item of Object.values(value)) if (left >= 0) left = budgetAfter(item, left);
  return left;
}

/**
 * Lists why a schema refuses a value, the likeliest cause first. It parses the value a second time, so that parsing
 * valid input doesn't pay for good messages.
 */
export function schemaProblems(schema: z.ZodType, value: unknown, customMessage?: typeof defaultMessage): Problem[] {
  const error: typeof defaultMessage = (issue) => customMessage?.(issue) ?? defaultMessage(issue);
  const context = { error, ...(budgetAfter(value, MAX_VALUES_FULLY_CHECKED) < 0 && ABORT_EARLY) };
  return flatten(schema.safeParse(value, context).error?.issues ?? [], []);
}

/** The first few problems, on one line. */
export const problemSummary = (problems: readonly Problem[]): string =>
  problems.slice(0, 5).map(problemText).join(" | ");

export function schemaProblemSummary(schema: z.ZodType, value: unknown): string {
  return problemSummary(schemaProblems(schema, value));
}
