import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from "yaml";
import { quote } from "../errors/index.js";
import { isJsonObject, numberFrom } from "../world/index.js";

const MAX_DEPTH = 64;

/** The total number of values that a file's aliases may expand to. Later code has to walk them all. */
const MAX_ALIASED_VALUES = 1_000_000;

/** A value, with its number of parts and its nesting depth once its aliases are expanded. */
interface SizedValue {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

/**
 * Keeps `02134`, `+3906555`, `0x1F` and a twenty-digit account number as text, since they are ids. A value past 2^53 is
 * a number only if it has the tag `!!int` or `!!float`. No number loses a digit.
 */
function scalarValue({ value, source = "", tag }: Scalar): unknown {
  if (typeof value !== "number") return value;
  if (/^(\+|-?0[\dxo])|^\d+E\d+$/.test(source)) return source;
  if (!tag && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return source;
  return numberFrom(source) ?? source;
}

function containerOf(value: unknown, parts: readonly SizedValue[]): SizedValue {
  const size = parts.reduce((sum, part) => sum + part.size, 1);
  return { value, size, height: 1 + parts.reduce((max, part) => Math.max(max, part.height), 0) };
}

/**
 * Converts a parsed document to a plain value, in time linear in its text. The library's own conversion reports no line
 * numbers, and its limit on aliases can't tell an alias bomb from a thousand rows that share a default.
 */
export function yamlValue(root: unknown, errorAtOffset: (offset: number, problem: string) => Error): unknown {
  const anchors = new Map<string, SizedValue>();
  const errorAt = (node: unknown, problem: string): Error =>
    errorAtOffset((isNode(node) && node.range?.[0]) || 0, problem);
  let aliasedValues = 0;

  function buildMap({ items, flow }: YAMLMap, depth: number): SizedValue {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    const parts = items.map(({ key, value }) => {
      if (!isScalar(key))
        throw errorAt(key, "A key must be plain text. Put quotes around text that starts with { or [.");
      build(key, depth);
      const name = key.source ?? "";
      if (name === "__proto__") throw errorAt(key, 'The key "__proto__" is not allowed. Rename it.');
      if (own.has(name)) throw errorAt(key, `The key ${quote(name)} is there twice. Remove or rename one of the two.`);
      if (flow && value === null) {
        throw errorAt(
          key,
          `${quote(name)} has no value. Put quotes around text that holds a comma, and a space after a colon.`,
        );
      }
      const part = build(value, depth + 1);
      if (name !== "<<" || key.type !== "PLAIN") own.set(name, part.value);
      else if ([part.value].flat().every(isJsonObject)) merged.push(...[part.value].flat());
      else throw errorAt(key, "Only maps can be merged. Follow << with the alias of one.");
      return part;
    });
    return containerOf(Object.assign({}, ...merged.reverse(), Object.fromEntries(own)), parts);
  }

  function buildNode(node: Node, depth: number): SizedValue {
    if (isScalar(node) && node.type === "PLAIN" && /^[\w-]*\d/.test(node.comment ?? "")) {
      throw errorAt(node, 'YAML drops everything from " #" on. Put quotes around the text, or a space after the #.');
    }
    if (isScalar(node)) return { value: scalarValue(node), size: 1, height: 0 };
    if (isMap(node)) return buildMap(node, depth);
    if (isSeq(node)) {
      const parts = node.items.map((item) => build(item, depth + 1));
      return containerOf(
        parts.map(({ value }) => value),
        parts,
      );
    }
    const name = isAlias(node) ? node.source : "";
    const known = anchors.get(name);
    if (!known)
      throw errorAt(node, `No &${name} ends before the alias *${name}. Put quotes around text that starts with *.`);
    aliasedValues += known.size;
    if (aliasedValues > MAX_ALIASED_VALUES)
      throw errorAt(node, `Its aliases stand for over ${MAX_ALIASED_VALUES} values. Use fewer.`);
    return known;
  }

  function build(node: unknown, depth: number): SizedValue {
    if (!isNode(node)) return { value: null, size: 1, height: 0 };
    const built = depth > MAX_DEPTH ? undefined : buildNode(node, depth);
    if (!built || depth + built.height > MAX_DEPTH)
      throw errorAt(node, `Values nest more than ${MAX_DEPTH} deep. Flatten them.`);
    if (node.anchor) anchors.set(node.anchor, built);
    return built;
  }

  return build(root, 0).value;
}
