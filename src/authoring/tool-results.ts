// Compares the results that a conversation had with those of its replay, and finds the ids that go from one call to the next.
import { tryParseJson } from "../files/index.js";
import { canonicalJson, isJsonObject, isNumber, type Json } from "../world/index.js";

/** A text or number in a result, with the path to it. */
export interface Leaf {
  readonly path: readonly string[];
  readonly value: Json;
}

function leavesIn(value: Json | undefined, path: readonly string[]): Leaf[] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [{ path, value: value ?? null }];
  return Object.entries(value).flatMap(([key, item]) => leavesIn(item as Json, [...path, key]));
}

/** By path. A result that is not JSON is one leaf. */
export function leavesOf(content: string): Map<string, Leaf> {
  const leaves = leavesIn(tryParseJson(content) ?? content, []);
  return new Map(leaves.map((leaf) => [canonicalJson(leaf.path), leaf]));
}

const wordsIn = (name: string): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase().replace(/s$/, ""));

const ID_WORDS = ["id", "uuid", "key", "ref", "reference", "number", "no", "code", "token"];

export const namesId = (field: string): boolean => ID_WORDS.includes(wordsIn(field).at(-1) ?? "id");

/** The name of a leaf's field, past any places in lists. */
export const fieldOf = ({ path }: Leaf): string => path.findLast((step) => !/^\d+$/.test(step)) ?? "";

/** No two things have such a value by chance. */
export const isDistinctive = (value: Json): boolean =>
  (typeof value === "string" || isNumber(value)) &&
  /^(?=.*\d)\S{8,}$|^[A-Za-z]+[-_]\d+$/.test(String(value)) &&
  !isTime(value);

export const isTime = (value: Json): boolean => typeof value === "string" && /^\d{4}-\d\d-\d\d([T ]\d|$)/.test(value);

/**
 * How well a result's field fits an argument that has the same value. 0 is no more than chance: `days: 7` is not the
 * patient whose id is 7.
 */
export function fitOf(argument: { tool: string; name: string }, source: { tool: string; leaf: Leaf }): number {
  const field = fieldOf(source.leaf);
  const distinctive = Number(isDistinctive(source.leaf.value));
  if (!namesId(field)) return distinctive && argument.name === field ? 1 : 0;
  const nouns = (name: string): string[] => wordsIn(name).filter((word) => !ID_WORDS.includes(word));
  // A bare `id` is that of the thing which its tool, or the map around it, is named after.
  const wanted = nouns(argument.name).length ? nouns(argument.name) : nouns(argument.tool).slice(1);
  const offered = nouns(field).length ? nouns(field) : [...source.leaf.path.flatMap(nouns), ...nouns(source.tool)];
  const isId = namesId(argument.name) || nouns(argument.name).length === 1;
  return distinctive + (isId && wanted.some((noun) => offered.includes(noun)) ? 2 : 0);
}

/** How a transcript shows that a call failed. */
export const READS_AS_ERROR =
  /^\W*(\w*error|\w*exception|traceback|failed)\b|^\s*\{\s*"(error":\s*["{]|is_?error":\s*true)/i;

/** Whether a result held other facts than both replays give. Ids and times differ anyway. */
export function tellsOtherFacts(recorded: string, replayed: string, again: string): boolean {
  const [before, now, later] = [leavesOf(recorded), leavesOf(replayed), leavesOf(again)];
  const text = (leaf: Leaf | undefined): string => canonicalJson(leaf?.value ?? null);
  return [...new Set([...before.keys(), ...now.keys()])].some((path) => {
    const leaf = (before.get(path) ?? now.get(path)) as Leaf;
    const invented =
      before.has(path) && now.has(path) && (isTime(leaf.value) || (leaf.path.length > 0 && namesId(fieldOf(leaf))));
    return !invented && text(now.get(path)) === text(later.get(path)) && text(before.get(path)) !== text(now.get(path));
  });
}
