// Validates an agent's arguments against an MCP tool's JSON Schema, within a time limit.
import { createContext, Script } from "node:vm";
import { Ajv, type ErrorObject, type FuncKeywordDefinition, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { errorCode } from "../../errors/index.js";
import { inWorkerThread } from "../../process/index.js";
import {
  canonicalJson,
  holdsExact,
  isExactNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
  withDoubles,
} from "../../world/index.js";
import { useExactKeywords } from "./exact-keywords.js";

/** Returns what is wrong with the arguments, if anything. A check that may be slow gives up after `deadlineMs`. */
export type ArgumentCheck = (args: JsonObject, deadlineMs?: number) => string | undefined;

/**
 * Formats are not validated, because refusing a value that the server would accept could fail an agent that did nothing
 * wrong.
 */
const OPTIONS: Options = {
  strict: false,
  validateSchema: false,
  validateFormats: false,
  meta: false,
  ownProperties: true,
  logger: false,
};
const MAX_CACHED_CHECKS = 4096;
export const MAX_CHECK_MS = 2000;
/** A check that takes longer than this on the main thread is restarted in a worker thread. */
const MAIN_THREAD_MS = 25;
const TOO_COMPLEX = "arguments: too complex to check against the schema";
const MAX_PROBLEM_CHARS = 500;
/** Matches the keywords for which even a short argument can take very long to check. */
const COSTLY_KEYWORDS = /"(pattern|patternProperties|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;

const cache = new Map<string, ArgumentCheck | undefined>();

/**
 * Returns the check for a schema. It is undefined if the schema can't be compiled, which leaves the checking to the
 * server.
 */
export function argumentCheck(schema: JsonObject): ArgumentCheck | undefined {
  const text = stringifyJson(schema);
  if (!cache.has(text)) {
    if (cache.size >= MAX_CACHED_CHECKS) cache.clear();
    cache.set(text, newCheck(text, holdsExact(schema)));
  }
  return cache.get(text);
}

/** Arguments that hold an exact number need a slower validator, which is compiled only when it is first needed. */
function newCheck(text: string, isSchemaExact: boolean): ArgumentCheck | undefined {
  const build = (exact: boolean): ArgumentCheck | undefined => {
    const validate = compile(text, exact);
    if (!validate) return undefined;
    const check: ArgumentCheck = (args) =>
      describe(validate.call(args, exact ? withDoubles(args) : args) ? [] : validate.errors);
    return COSTLY_KEYWORDS.test(text) ? withDeadline(check) : check;
  };
  const usual = build(isSchemaExact);
  if (!usual || isSchemaExact) return usual;
  let exact: ArgumentCheck | undefined;
  return (args, deadlineMs) => {
    if (!holdsExact(args)) return usual(args, deadlineMs);
    exact ??= build(true);
    return exact?.(args, deadlineMs);
  };
}

export function checkArguments(schema: JsonObject, args: JsonObject, deadlineMs: number): string | undefined {
  return argumentCheck(schema)?.(args, deadlineMs);
}

/** Like `checkArguments`, but a slow check moves to a worker thread so that it doesn't block the event loop. */
export async function checkArgumentsAsync(
  schema: JsonObject,
  args: JsonObject,
  deadlineMs: number,
): Promise<string | undefined> {
  const problem = checkArguments(schema, args, MAIN_THREAD_MS);
  if (problem !== TOO_COMPLEX) return problem;
  return inWorkerThread("backends/arguments/check.js", checkArguments, schema, args, deadlineMs);
}

/** Replaces Ajv's `uniqueItems`, which compares every pair of items and takes seconds on a long list of objects. */
const UNIQUE_ITEMS: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  errors: false,
  error: { message: "must NOT have duplicate items" },
  validate: (unique: unknown, items: unknown[]) => !unique || new Set(items.map(canonicalJson)).size === items.length,
};

/** Each schema gets its own Ajv, since two servers may give different schemas one `$id`. */
function compile(text: string, exact: boolean): ValidateFunction | undefined {
  const { $schema, $async: _, id: __, ...schema } = upgradeBounds(parseJson(text)) as JsonObject;
  const draft = typeof $schema === "string" ? $schema : "";
  const dialects = /draft-0\d/.test(draft) ? [Ajv] : draft.includes("2019") ? [Ajv2019] : [Ajv2020, Ajv];
  for (const Dialect of dialects) {
    for (const unicodeRegExp of [true, false]) {
      try {
        const ajv = new Dialect({ ...OPTIONS, unicodeRegExp, passContext: exact });
        if (exact) return useExactKeywords(ajv).compile(schema);
        return ajv.removeKeyword("uniqueItems").addKeyword(UNIQUE_ITEMS).compile(schema);
      } catch {
        // The schema may compile with the next dialect or regex mode.
      }
    }
  }
  return undefined;
}

/**
 * Rewrites draft 4's exclusive bounds, which are a boolean beside `minimum` or `maximum`, as the numbers that later
 * drafts use.
 */
function upgradeBounds(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(upgradeBounds);
  if (!isJsonObject(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value = null]) => {
    // Only the keywords in exact-keywords.ts can read an exact number. Rounding a size limit such as a `maxLength` of
    // 2^63 does no harm.
    if (isExactNumber(value)) return [key, /^(min|max)[A-Z]/.test(key) ? Number(value) : value];
    if (typeof value !== "boolean" || (key !== "exclusiveMinimum" && key !== "exclusiveMaximum"))
      return [key, upgradeBounds(value)];
    return [key, value ? schema[key === "exclusiveMinimum" ? "minimum" : "maximum"] : undefined];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Describes the last error, which is the outermost. For `anyOf`, each earlier error is about a single branch. */
function describe(errors: readonly ErrorObject[] | null | undefined): string | undefined {
  const error = errors?.at(-1);
  if (!error) return undefined;
  const { additionalProperty, unevaluatedProperty, allowedValues } = error.params;
  const detail = additionalProperty ?? unevaluatedProperty ?? allowedValues;
  const path = error.instancePath.slice(1).replaceAll("/", ".") || "arguments";
  const problem = `${path}: ${error.message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
  return problem.slice(0, MAX_PROBLEM_CHARS);
}

const runJob = new Script("job()");
const sandbox = createContext({});

/**
 * Runs a check inside `vm`, which can interrupt it. A pattern that backtracks would otherwise stall every episode in
 * this process.
 */
function withDeadline(check: ArgumentCheck): ArgumentCheck {
  return (args, deadlineMs = MAX_CHECK_MS) => {
    sandbox.job = () => check(args);
    try {
      return runJob.runInContext(sandbox, { timeout: deadlineMs });
    } catch (error) {
      // Any other error lets the arguments pass. An endlessly recursive schema overflows the stack, which is not the
      // agent's fault.
      const timedOut = errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      return timedOut ? TOO_COMPLEX : undefined;
    } finally {
      sandbox.job = undefined;
    }
  };
}
