import { groupBy } from "../../group-by.js";
import { matchAll } from "../bipartite-matching.js";
import type { ChargeSteps } from "./budget.js";
import { type Colouring, components, refine, type Vertex } from "./graph.js";

/**
 * Whether an expected vertex may pair with an actual one of its colour. Colours alone can't say this, because two
 * matchers may accept overlapping sets of rows.
 */
export type Accepts = (expected: Vertex, actual: Vertex) => boolean;

/**
 * Whether the expected and the actual vertices pair off so that colours and edges are preserved. The method is
 * individualisation and refinement:
 *
 * 1. Refine the colours. Within each cell, the two sides must pair off.
 * 2. A cell with one vertex on each side is a fixed pair. Remove those, and split the rest into connected components.
 * 3. If each side is one component, take an expected vertex from the smallest cell. Try each possible partner: give the
 *    two a colour of their own, and recurse.
 * 4. Otherwise compare the components two at a time, and pair them by bipartite matching. Many look-alike components
 *    then cost one matching, rather than a search through their permutations.
 */
export function isomorphic(colouring: Colouring, accepts: Accepts, charge: ChargeSteps): boolean {
  const unpaired = new Map<Vertex, number>();
  let smallestCell: readonly [Vertex[], Vertex[]] | undefined;
  for (const [colour, cell] of refine(colouring, charge).entries()) {
    const [left, right] = sides([...cell], (vertex) => vertex);
    if (!pairOff(left, right, accepts, charge)) return false;
    if (left.length === 1) continue;
    for (const vertex of cell) unpaired.set(vertex, colour);
    if (!smallestCell || left.length < smallestCell[0].length) smallestCell = [left, right];
  }
  if (!smallestCell) return true;

  const parts = components(unpaired.keys(), ({ edges }) => edges.map(({ to }) => to));
  if (parts.length === 2) {
    const vertex = smallestCell[0][0] as Vertex;
    return smallestCell[1].some(
      (partner) =>
        accepts(vertex, partner) && isomorphic(new Map(unpaired).set(vertex, -1).set(partner, -1), accepts, charge),
    );
  }

  const colourOf = (vertex: Vertex): number => unpaired.get(vertex) as number;
  const sameComponent = (a: Vertex[], b: Vertex[]): boolean => {
    charge(a.length * b.length);
    if (!a.every((u) => b.some((v) => colourOf(u) === colourOf(v) && accepts(u, v)))) return false;
    // Where no colour repeats, the refined colours have already fixed every partner and every edge.
    if (new Set(a.map(colourOf)).size === a.length) return true;
    return isomorphic(new Map([...a, ...b].map((vertex) => [vertex, colourOf(vertex)])), accepts, charge);
  };
  return [...groupBy(parts, (component) => component.map(colourOf).sort().join()).values()].every((alike) => {
    const [left, right] = sides(alike, (component) => component[0] as Vertex);
    return pairOff(left, right, sameComponent, charge);
  });
}

/** Splits items into the expected ones and the actual ones. */
function sides<T>(items: readonly T[], vertexOf: (item: T) => Vertex): [T[], T[]] {
  return [items.filter((item) => vertexOf(item).expected), items.filter((item) => !vertexOf(item).expected)];
}

/** Whether there is a perfect matching between the two lists. */
function pairOff<T>(
  left: readonly T[],
  right: readonly T[],
  allowed: (a: T, b: T) => boolean,
  charge: ChargeSteps,
): boolean {
  if (left.length !== right.length) return false;
  if (left.length === 1) return allowed(left[0] as T, right[0] as T);
  const tried = (l: number, r: number): boolean => {
    charge(1);
    return allowed(left[l] as T, right[r] as T);
  };
  return matchAll(left.length, right.length, tried) !== undefined;
}
