// Finds malformed and misspelt matchers in an expected value, and says how to fix each.
import { distance } from "fastest-levenshtein";
import type { ValuePath } from "../../../errors/index.js";
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "../../../world/index.js";
import { type Comparison, comparisonForKey, fieldOf } from "../fields/comparison.js";
import { boundOf, compareToBound, MATCHERS, matcherOf } from "../fields/pattern.js";

export type Report = (path: ValuePath, message: string) => void;

const SYNONYMS = new Map([
  ...["oneof", "anyof", "in", "enum"].map((word) => [word, "one_of"] as const),
  ...["minimum", "gte", "gt", "atleast"].map((word) => [word, "min"] as const),
  ...["maximum", "lte", "lt", "atmost"].map((word) => [word, "max"] as const),
  ...["includes", "regex", "matches"].map((word) => [word, "contains"] as const),
  ["anything", "any"],
  ["eq", "equals"],
]);
const AS_DATA = "For a map that is plain data, write {equals: {…}}.";

/**
 * Guesses which matcher a key was meant to be. Short names are one letter away from ordinary words, so only the long
 * ones are matched by edit distance.
 */
function intendedMatcher(key: string): string | undefined {
  const word = key.toLowerCase().replace(/[-_$ ]/g, "");
  if (MATCHERS.includes(word)) return word;
  const swapped = (name: string): boolean =>
    name.length === key.length && [...name].sort().join() === [...key].sort().join();
  return SYNONYMS.get(word) ?? MATCHERS.find((name) => swapped(name) || (name.length > 3 && distance(name, key) === 1));
}

/** Whether a map is a matcher, or so like one that it needs `equals` to be read as data. */
export function resemblesMatcher(value: JsonObject): boolean {
  const keys = Object.keys(value);
  return keys.some((key) => MATCHERS.includes(key)) || (keys.length > 0 && keys.every(intendedMatcher));
}

/** Reports malformed matchers inside an expected value, and passes every plain value outside `equals` to `leaf`. */
export function checkMatchers(
  value: Json,
  path: ValuePath,
  context: { readonly comparison: Comparison; readonly report: Report; leaf(value: Json, path: ValuePath): void },
): void {
  const { comparison, report } = context;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) checkMatchers(item, [...path, index], context);
    return;
  }
  if (!isJsonObject(value)) {
    context.leaf(value, path);
    return;
  }
  const matcher = matcherOf(value);
  const problem = matcher ? operandProblem(matcher, value, comparison) : spellingProblem(value);
  if (problem) report(path, problem);
  else if (matcher === undefined || matcher === "one_of" || matcher === "contains") {
    for (const key of Object.keys(value)) {
      const inner = matcher ? context : { ...context, comparison: comparisonForKey(comparison, key) };
      checkMatchers(fieldOf(value, key), [...path, key], inner);
    }
  }
}

function spellingProblem(value: JsonObject): string | undefined {
  if (!resemblesMatcher(value)) return undefined;
  const keys = Object.keys(value);
  const stray = keys.find((key) => !MATCHERS.includes(key));
  if (stray === undefined)
    return `${keys.join(" and ")} can't be combined. Keep one matcher; only min and max go together.`;
  const meant = intendedMatcher(stray);
  return `"${stray}" is not a matcher. ${meant ? `Did you mean "${meant}"?` : `Use ${MATCHERS.join(", ")}.`} ${AS_DATA}`;
}

function operandProblem(matcher: string, value: JsonObject, comparison: Comparison): string | undefined {
  if (matcher === "range") return rangeProblem(value, comparison);
  const operand = fieldOf(value, matcher);
  const items: readonly Json[] = Array.isArray(operand) ? operand : [operand];
  if (matcher === "any" && operand !== true) return "any takes only true. Write {any: true}, or null for no value.";
  if (matcher === "one_of" && (items !== operand || items.length === 0)) {
    return "one_of needs a list of at least one value. Write {one_of: [a, b]}.";
  }
  if (matcher === "contains" && (items.length === 0 || items.some((item) => item === null || item === ""))) {
    return "contains has nothing to look for. Give it text or a list item, or write {any: true}.";
  }
  return undefined;
}

function rangeProblem(range: JsonObject, comparison: Comparison): string | undefined {
  for (const name of Object.keys(range)) {
    const bound = fieldOf(range, name);
    if (compareToBound(boundOf(bound), bound, comparison) === 0) continue;
    const fix = comparison.decimal
      ? 'Give an amount, such as "12.50".'
      : "Give a number or an ISO date or time; for amounts held as text, list the field under the table's decimal.";
    return `${name} can't be ${stringifyJson(bound)}. ${fix}`;
  }
  const { min, max } = range;
  if (min === undefined || max === undefined) return undefined;
  const orders = [compareToBound(boundOf(min), max, comparison), -compareToBound(boundOf(max), min, comparison)];
  if (orders.every(Number.isNaN)) return "min and max are of different kinds. Write both in the same form.";
  return orders.some((order) => order <= 0) ? undefined : "min is above max, so nothing matches. Swap them.";
}
