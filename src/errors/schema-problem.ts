import { z } from "zod";
import { didYouMean } from "./message-text.js";

export type Path = readonly (string | number)[];

export interface Problem {
  readonly path: Path;
  readonly message: string;
}

const LONGEST_QUOTED = 80;

/** A name from outside, short enough to repeat in a message. */
export function quote(name: string): string {
  return JSON.stringify(name.length > LONGEST_QUOTED ? `${name.slice(0, LONGEST_QUOTED)}…` : name);
}

const LONGEST_EXCERPT = 200;

/** The start of output that could not be read. It is not escaped and no word is cut, so a secret in it can be found. */
export function excerpt(text: string): string {
  const start = text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT).replace(/[^\s,]*$/, "")}…` : text;
  return start.trim().replace(/\s*\n\s*/g, " ");
}

/** `expect.created.rentals[1].price` */
function pathText(path: Path): string {
  return path
    .map((step, at) => (typeof step === "number" ? `[${step}]` : `${at ? "." : ""}${step.slice(0, LONGEST_QUOTED)}`))
    .join("");
}

export function problemText({ path, message }: Problem): string {
  return path.length ? `${pathText(path)}: ${message}` : message;
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const shape = (issue.inst as z.ZodObject | undefined)?.shape ?? {};
    return `Unknown key ${quote(key)}.${didYouMean(key, Object.keys(shape))}`;
  }
  if (issue.input === undefined && issue.code !== "custom") return "Required, but missing.";
  return undefined;
}

/** Of a union's branches, the one that the value came closest to: the deepest complaint, then the fewest. */
function closestBranch(branches: readonly (readonly z.core.$ZodIssue[])[]): readonly z.core.$ZodIssue[] | undefined {
  const depth = (issues: readonly z.core.$ZodIssue[]): number =>
    issues.reduce((most, issue) => Math.max(most, issue.path.length + (issue.code === "invalid_type" ? 0 : 0.5)), 0);
  return [...branches].sort((a, b) => depth(b) - depth(a) || a.length - b.length)[0];
}

/** For a value whose type no branch of a union takes: one complaint that names them all. */
function allTypes(branches: readonly (readonly z.core.$ZodIssue[])[]): string | undefined {
  const complaints = branches.map((issues) => {
    const [first] = issues;
    return first?.path.length === 0
      ? /^Invalid input: expected ([^,]+)(?:, received (\w+))?$/.exec(first.message)
      : null;
  });
  const received = complaints.find((complaint) => complaint?.[2])?.[2];
  if (!received || !complaints.every(Boolean)) return undefined;
  const expected = new Set(complaints.map((complaint) => complaint?.[1]));
  return `Invalid input: expected ${[...expected].join(" or ")}, received ${received}`;
}

function flatten(issues: readonly z.core.$ZodIssue[], above: Path): Problem[] {
  // A misspelt key also makes the right one missing, and the misspelling is the cause.
  const ordered = issues.toSorted((a, b) => +(b.code === "unrecognized_keys") - +(a.code === "unrecognized_keys"));
  return ordered.flatMap((issue) => {
    const path = [...above, ...(issue.path as Path)];
    const ofType = issue.code === "invalid_union" ? allTypes(issue.errors) : undefined;
    if (ofType) return [{ path, message: ofType }];
    const branch = issue.code === "invalid_union" ? closestBranch(issue.errors) : undefined;
    if (branch) return flatten(branch, path);
    if (issue.code === "invalid_key") return flatten(issue.issues, path);
    const [unknownKey] = issue.code === "unrecognized_keys" ? issue.keys : [];
    return [{ path: unknownKey === undefined ? path : [...path, unknownKey], message: issue.message }];
  });
}

/** Stops at the first value of a wrong type. Listing each of a megabyte of them would hold the server for seconds. */
const EARLY = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

/** Past this many values, only the first problem is looked for. */
const MAX_SURVEYED = 2000;

const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** `safeParse`, for what a client or an agent wrote. The schema is compiled on first use, so reuse it. */
export function parseUntrusted<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.ZodSafeParseResult<z.output<Schema>> {
  let fast = compiled.get(schema);
  if (!fast) {
    fast = z.compile(schema);
    compiled.set(schema, fast);
  }
  return (fast as Schema).safeParse(value, EARLY);
}

/** What is left of `budget` after counting the values in `value`; negative as soon as it runs out. */
function budgetAfter(value: unknown, budget: number): number {
  let left = budget - 1;
  if (typeof value !== "object" || value === null) return left;
  for (const item of Object.values(value)) if (left >= 0) left = budgetAfter(item, left);
  return left;
}

/** Why a schema refuses a value, the likeliest cause first. It parses again, so that the accepting path stays fast. */
export function schemaProblems(schema: z.ZodType, value: unknown, ownWording?: typeof wording): Problem[] {
  const error: typeof wording = (issue) => ownWording?.(issue) ?? wording(issue);
  const context = { error, ...(budgetAfter(value, MAX_SURVEYED) < 0 && EARLY) };
  return flatten(schema.safeParse(value, context).error?.issues ?? [], []);
}

/** The first few problems, on one line. */
export const problemSummary = (problems: readonly Problem[]): string =>
  problems.slice(0, 5).map(problemText).join(" | ");

export function schemaProblemSummary(schema: z.ZodType, value: unknown): string {
  return problemSummary(schemaProblems(schema, value));
}
