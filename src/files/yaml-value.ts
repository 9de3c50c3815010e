import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from "yaml";
import { quote } from "../errors/index.js";
import { isJsonObject, numberFrom } from "../world/index.js";

const DEEPEST = 64;

/** How many values a file's aliases may stand for in all. Whatever reads the file later has to walk them. */
const MAX_ALIASED = 1_000_000;

/** A value with the measures that it has once its aliases are written out. */
interface Built {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

/**
 * `02134`, `+3906555`, `0x1F` and a twenty-digit account are ids, and stay text. A number past 2^53 is one only under
 * the tag `!!int` or `!!float`. No number loses a digit.
 */
function scalarValue({ value, source = "", tag }: Scalar): unknown {
  if (typeof value !== "number") return value;
  if (/^(\+|-?0[\dxo])|^\d+E\d+$/.test(source)) return source;
  if (!tag && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return source;
  return numberFrom(source) ?? source;
}

function holding(value: unknown, parts: readonly Built[]): Built {
  const size = parts.reduce((sum, part) => sum + part.size, 1);
  return { value, size, height: 1 + parts.reduce((most, part) => Math.max(most, part.height), 0) };
}

/**
 * The plain value of a parsed document, in time that is linear in its text. The library's own conversion counts
 * aliases too coarsely to tell a thousand rows that share a default from a bomb, and names no line.
 */
export function yamlValue(root: unknown, refuse: (offset: number, problem: string) => Error): unknown {
  const anchors = new Map<string, Built>();
  const at = (node: unknown, problem: string): Error => refuse((isNode(node) && node.range?.[0]) || 0, problem);
  let aliased = 0;

  function buildMap({ items, flow }: YAMLMap, depth: number): Built {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    const parts = items.map(({ key, value }) => {
      if (!isScalar(key)) throw at(key, "A key must be plain text. Put quotes around text that starts with { or [.");
      build(key, depth);
      const name = key.source ?? "";
      if (name === "__proto__") throw at(key, 'The key "__proto__" is not allowed. Rename it.');
      if (own.has(name)) throw at(key, `The key ${quote(name)} is there twice. Remove or rename one of the two.`);
      if (flow && value === null) {
        throw at(
          key,
          `${quote(name)} has no value. Put quotes around text that holds a comma, and a space after a colon.`,
        );
      }
      const part = build(value, depth + 1);
      if (name !== "<<" || key.type !== "PLAIN") own.set(name, part.value);
      else if ([part.value].flat().every(isJsonObject)) merged.push(...[part.value].flat());
      else throw at(key, "Only maps can be merged. Follow << with the alias of one.");
      return part;
    });
    return holding(Object.assign({}, ...merged.reverse(), Object.fromEntries(own)), parts);
  }

  function buildNode(node: Node, depth: number): Built {
    if (isScalar(node) && node.type === "PLAIN" && /^[\w-]*\d/.test(node.comment ?? "")) {
      throw at(node, 'YAML drops everything from " #" on. Put quotes around the text, or a space after the #.');
    }
    if (isScalar(node)) return { value: scalarValue(node), size: 1, height: 0 };
    if (isMap(node)) return buildMap(node, depth);
    if (isSeq(node)) {
      const parts = node.items.map((item) => build(item, depth + 1));
      return holding(
        parts.map(({ value }) => value),
        parts,
      );
    }
    const name = isAlias(node) ? node.source : "";
    const known = anchors.get(name);
    if (!known)
      throw at(node, `No &${name} ends before the alias *${name}. Put quotes around text that starts with *.`);
    aliased += known.size;
    if (aliased > MAX_ALIASED) throw at(node, `Its aliases stand for over ${MAX_ALIASED} values. Use fewer.`);
    return known;
  }

  function build(node: unknown, depth: number): Built {
    if (!isNode(node)) return { value: null, size: 1, height: 0 };
    const built = depth > DEEPEST ? undefined : buildNode(node, depth);
    if (!built || depth + built.height > DEEPEST)
      throw at(node, `Values nest more than ${DEEPEST} deep. Flatten them.`);
    if (node.anchor) anchors.set(node.anchor, built);
    return built;
  }

  return build(root, 0).value;
}
