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

/** Says what is wrong with arguments, if anything. A check that may be slow gives up after `deadlineMs`. */
export type ArgumentCheck = (args: JsonObject, deadlineMs?: number) => string | undefined;

/** Formats are annotations: refusing what the server would accept could fail an agent that did right. */
const OPTIONS: Options = {
  strict: false,
  validateSchema: false,
  validateFormats: false,
  meta: false,
  ownProperties: true,
  logger: false,
};
const MAX_CACHED = 4096;
export const LONGEST_CHECK_MS = 2000;
/** A check that takes longer than this is begun again in a worker thread. */
const ON_LOOP_MS = 25;
const TOO_COMPLEX = "arguments: too complex to check against the schema";
const LONGEST_PROBLEM = 500;
/** Keywords whose cost an agent's text can drive far past its length. */
const COSTLY = /"(pattern|patternProperties|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;

const cache = new Map<string, ArgumentCheck | undefined>();

/** Undefined for a schema that can't be compiled, which leaves the checking to the server. */
export function argumentCheck(schema: JsonObject): ArgumentCheck | undefined {
  const text = stringifyJson(schema);
  if (!cache.has(text)) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(text, newCheck(text, holdsExact(schema)));
  }
  return cache.get(text);
}

/** Arguments with an exact number get a slower validator, which is compiled when the first of them comes. */
function newCheck(text: string, isSchemaExact: boolean): ArgumentCheck | undefined {
  const build = (exact: boolean): ArgumentCheck | undefined => {
    const validate = compile(text, exact);
    if (!validate) return undefined;
    const check: ArgumentCheck = (args) =>
      describe(validate.call(args, exact ? withDoubles(args) : args) ? [] : validate.errors);
    return COSTLY.test(text) ? withDeadline(check) : check;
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

/** `checkArguments`, without holding up the event loop. */
export async function checkArgumentsAside(
  schema: JsonObject,
  args: JsonObject,
  deadlineMs: number,
): Promise<string | undefined> {
  const problem = checkArguments(schema, args, ON_LOOP_MS);
  if (problem !== TOO_COMPLEX) return problem;
  return inWorkerThread("backends/arguments/check.js", checkArguments, schema, args, deadlineMs);
}

/** Ajv's own compares every pair of items, which takes seconds for a long list of objects. */
const UNIQUE_ITEMS: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  errors: false,
  error: { message: "must NOT have duplicate items" },
  validate: (unique: unknown, items: unknown[]) => !unique || new Set(items.map(canonicalJson)).size === items.length,
};

/** Each schema gets its own Ajv, since two servers may give different schemas one `$id`. */
function compile(text: string, exact: boolean): ValidateFunction | undefined {
  const { $schema, $async: _, id: __, ...schema } = modernBounds(parseJson(text)) as JsonObject;
  const draft = typeof $schema === "string" ? $schema : "";
  const dialects = /draft-0\d/.test(draft) ? [Ajv] : draft.includes("2019") ? [Ajv2019] : [Ajv2020, Ajv];
  for (const Dialect of dialects) {
    for (const unicodeRegExp of [true, false]) {
      try {
        const ajv = new Dialect({ ...OPTIONS, unicodeRegExp, passContext: exact });
        if (exact) return useExactKeywords(ajv).compile(schema);
        return ajv.removeKeyword("uniqueItems").addKeyword(UNIQUE_ITEMS).compile(schema);
      } catch {
        // The next reading may fit.
      }
    }
  }
  return undefined;
}

/** Draft 4 writes an open bound as a flag beside `minimum` or `maximum`. */
function modernBounds(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(modernBounds);
  if (!isJsonObject(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value = null]) => {
    // Only the keywords that compare numbers can read an exact one. A `maxLength` of 2^63 may as well be rounded.
    if (isExactNumber(value)) return [key, /^(min|max)[A-Z]/.test(key) ? Number(value) : value];
    if (typeof value !== "boolean" || (key !== "exclusiveMinimum" && key !== "exclusiveMaximum"))
      return [key, modernBounds(value)];
    return [key, value ? schema[key === "exclusiveMinimum" ? "minimum" : "maximum"] : undefined];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The last error is the outermost: for `anyOf`, the ones before it each speak of a single branch. */
function describe(errors: readonly ErrorObject[] | null | undefined): string | undefined {
  const error = errors?.at(-1);
  if (!error) return undefined;
  const { additionalProperty, unevaluatedProperty, allowedValues } = error.params;
  const detail = additionalProperty ?? unevaluatedProperty ?? allowedValues;
  const place = error.instancePath.slice(1).replaceAll("/", ".") || "arguments";
  const problem = `${place}: ${error.message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
  return problem.slice(0, LONGEST_PROBLEM);
}

const runJob = new Script("job()");
const sandbox = createContext({});

/** A pattern that backtracks would stall every episode in this process; `vm` can interrupt one. */
function withDeadline(check: ArgumentCheck): ArgumentCheck {
  return (args, deadlineMs = LONGEST_CHECK_MS) => {
    sandbox.job = () => check(args);
    try {
      return runJob.runInContext(sandbox, { timeout: deadlineMs });
    } catch (error) {
      // A schema that refers to itself without end overflows the stack, and that is not the agent's doing.
      const timedOut = errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      return timedOut ? TOO_COMPLEX : undefined;
    } finally {
      sandbox.job = undefined;
    }
  };
}
