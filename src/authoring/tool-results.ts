// Compares the results that a conversation had with those of its replay, and finds the ids that go from one call to the
// next.
import { tryParseJson } from "../files/index.js";
import { canonicalJson, isJsonObject, isNumber, type Json } from "../world/index.js";

/** A scalar value in a result, with the path to it. */
export interface Leaf {
  readonly path: readonly string[];
  readonly value: Json;
}

function leavesIn(value: Json | undefined, path: readonly string[]): Leaf[] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [{ path, value: value ?? null }];
  return Object.entries(value).flatMap(([key, item]) => leavesIn(item as Json, [...path, key]));
}

/** The leaves of a result, keyed by their paths. A result that is not JSON is a single leaf. */
export function leavesOf(content: string): Map<string, Leaf> {
  const leaves = leavesIn(tryParseJson(content) ?? content, []);
  return new Map(leaves.map((leaf) => [canonicalJson(leaf.path), leaf]));
}

const wordsIn = (name: string): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase().replace(/s$/, ""));

const ID_WORDS = ["id", "uuid", "key", "ref", "reference", "number", "no", "code", "token"];

/** Whether a field's name ends in a word such as "id" or "number". A name with no words counts too. */
export const isIdField = (field: string): boolean => ID_WORDS.includes(wordsIn(field).at(-1) ?? "id");

/** The name of the field that holds a leaf, skipping list indexes. */
export const fieldOf = ({ path }: Leaf): string => path.findLast((step) => !/^\d+$/.test(step)) ?? "";

/** Whether a value looks so much like an id that two equal ones are unlikely to be a coincidence. */
export const isDistinctive = (value: Json): boolean =>
  (typeof value === "string" || isNumber(value)) &&
  /^(?=.*\d)\S{8,}$|^[A-Za-z]+[-_]\d+$/.test(String(value)) &&
  !isTime(value);

const isTime = (value: Json): boolean => typeof value === "string" && /^\d{4}-\d\d-\d\d([T ]\d|$)/.test(value);

/**
 * Scores how likely it is that an argument was copied from a result's field with the same value. 0 means that the match
 * is a coincidence: `days: 7` doesn't refer to the patient whose id is 7.
 */
export function sourceScore(argument: { tool: string; name: string }, source: { tool: string; leaf: Leaf }): number {
  const field = fieldOf(source.leaf);
  const distinctive = Number(isDistinctive(source.leaf.value));
  if (!isIdField(field)) return distinctive && argument.name === field ? 1 : 0;
  const nouns = (name: string): string[] => wordsIn(name).filter((word) => !ID_WORDS.includes(word));
  // A bare `id` is taken to identify the thing that its tool, or its enclosing object, is named after.
  const wanted = nouns(argument.name).length ? nouns(argument.name) : nouns(argument.tool).slice(1);
  const offered = nouns(field).length ? nouns(field) : [...source.leaf.path.flatMap(nouns), ...nouns(source.tool)];
  const isId = isIdField(argument.name) || nouns(argument.name).length === 1;
  return distinctive + (isId && wanted.some((noun) => offered.includes(noun)) ? 2 : 0);
}

/** Matches the usual ways in which a transcript's tool result says that the call failed. */
export const ERROR_RESULT =
  /^\W*(\w*error|\w*exception|traceback|failed)\b|^\s*\{\s*"(error":\s*["{]|is_?error":\s*true)/i;

/**
 * Whether the conversation's result differs from the replay's in a value on which both replays agree. Ids and times are
 * ignored, since they are expected to differ.
 */
export function resultDiffers(recorded: string, replayed: string, replayedAgain: string): boolean {
  const [original, first, second] = [leavesOf(recorded), leavesOf(replayed), leavesOf(replayedAgain)];
  const text = (leaf: Leaf | undefined): string => canonicalJson(leaf?.value ?? null);
  return [...new Set([...original.keys(), ...first.keys()])].some((path) => {
    const leaf = (original.get(path) ?? first.get(path)) as Leaf;
    const isGenerated =
      original.has(path) &&
      first.has(path) &&
      (isTime(leaf.value) || (leaf.path.length > 0 && isIdField(fieldOf(leaf))));
    return (
      !isGenerated &&
      text(first.get(path)) === text(second.get(path)) &&
      text(original.get(path)) !== text(first.get(path))
    );
  });
}
