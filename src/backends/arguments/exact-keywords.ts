// JSON Schema keywords that compare numbers exactly. Ajv knows only doubles, so it is given rounded arguments, and
// these keywords look up the original values.
import type { Ajv, FuncKeywordDefinition } from "ajv";
import { compareDecimals, parseDecimal } from "../../grading/index.js";
import { canonicalJson, isNumber, type Json, type JsonObject, listOf, stringifyJson } from "../../world/index.js";

type Test = (original: Json) => boolean;

/**
 * Defines a keyword. `testFor` gets the keyword's value in the schema. The validator must be called with the original
 * arguments as `this`.
 */
function keyword(
  name: string,
  testFor: (operand: Json) => Test,
  message: (operand: Json) => string,
): FuncKeywordDefinition {
  return {
    keyword: name,
    errors: false,
    error: { message: ({ schema }) => message(schema) },
    compile(operand: Json) {
      const test = testFor(operand);
      return function (this: JsonObject, rounded: Json, context) {
        // A string is used as it is: rounding didn't change it, and a property's name has no path to look up.
        return test(typeof rounded === "string" ? rounded : valueAt(this, context?.instancePath ?? ""));
      };
    },
  };
}

function valueAt(root: Json, pointer: string): Json {
  const steps = pointer.split("/").slice(1);
  return steps.reduce((at, step) => (at as JsonObject)[step.replaceAll("~1", "/").replaceAll("~0", "~")] as Json, root);
}

function bound(name: string, sign: string, holds: (order: number) => boolean): FuncKeywordDefinition {
  const testFor = (operand: Json): Test => {
    const limit = parseDecimal(operand);
    return (original) => {
      const number = isNumber(original) ? parseDecimal(original) : undefined;
      return !number || !limit || holds(compareDecimals(number, limit));
    };
  };
  return keyword(name, testFor, (limit) => `must be ${sign} ${stringifyJson(limit)}`);
}

function oneOf(allowed: readonly Json[]): Test {
  const texts = new Set(allowed.map(canonicalJson));
  return (original) => texts.has(canonicalJson(original));
}

const distinct: Test = (original) => new Set(listOf(original).map(canonicalJson)).size === listOf(original).length;

function multipleOf(operand: Json): Test {
  const step = parseDecimal(operand);
  return (original) => {
    const number = isNumber(original) ? parseDecimal(original) : undefined;
    if (!number?.sign || !step?.sign) return true;
    const shift = number.exponent - number.digits.length - (step.exponent - step.digits.length);
    // Arithmetic on thousands of digits is slow, so such a number is left to the server.
    if (shift + number.digits.length > 1000) return true;
    return shift >= 0 && (BigInt(number.digits) * 10n ** BigInt(shift)) % BigInt(step.digits) === 0n;
  };
}

const KEYWORDS: readonly FuncKeywordDefinition[] = [
  bound("minimum", ">=", (order) => order >= 0),
  bound("maximum", "<=", (order) => order <= 0),
  bound("exclusiveMinimum", ">", (order) => order > 0),
  bound("exclusiveMaximum", "<", (order) => order < 0),
  keyword("multipleOf", multipleOf, (step) => `must be multiple of ${stringifyJson(step)}`),
  keyword(
    "const",
    (only) => oneOf([only]),
    (only) => `must be equal to ${stringifyJson(only)}`,
  ),
  keyword(
    "enum",
    (all) => oneOf(listOf(all)),
    (all) => `must be equal to one of the allowed values (${stringifyJson(all)})`,
  ),
  keyword(
    "uniqueItems",
    (unique) => (unique ? distinct : () => true),
    () => "must NOT have duplicate items",
  ),
];

/** Replaces the keywords that compare numbers, in an Ajv that was made with `passContext`. */
export function useExactKeywords(ajv: Ajv): Ajv {
  for (const definition of KEYWORDS) ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  return ajv;
}
