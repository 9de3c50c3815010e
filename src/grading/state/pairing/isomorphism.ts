import { groupBy } from "../../group-by.js";
import { matchAll } from "../bipartite-matching.js";
import type { Spend } from "./budget.js";
import { type Colouring, components, refine, type Vertex } from "./graph.js";

/** Whether an expected vertex accepts an actual one of its colour. Matchers overlap, so colours can't say this. */
export type Accepts = (expected: Vertex, actual: Vertex) => boolean;

/**
 * Whether the two sides pair off with all colours and edges kept. Settled pairs are taken out, and the pieces that
 * remain are compared one against one, so look-alike pieces cost a matching and never a permutation.
 */
export function isomorphic(colouring: Colouring, accepts: Accepts, spend: Spend): boolean {
  const open = new Map<Vertex, number>();
  let narrowest: readonly [Vertex[], Vertex[]] | undefined;
  for (const [colour, cell] of refine(colouring, spend).entries()) {
    const [left, right] = sides([...cell], (vertex) => vertex);
    if (!pairOff(left, right, accepts, spend)) return false;
    if (left.length === 1) continue;
    for (const vertex of cell) open.set(vertex, colour);
    if (!narrowest || left.length < narrowest[0].length) narrowest = [left, right];
  }
  if (!narrowest) return true;

  const pieces = components(open.keys(), ({ edges }) => edges.map(({ to }) => to));
  if (pieces.length === 2) {
    const vertex = narrowest[0][0] as Vertex;
    return narrowest[1].some(
      (partner) =>
        accepts(vertex, partner) && isomorphic(new Map(open).set(vertex, -1).set(partner, -1), accepts, spend),
    );
  }

  const colourOf = (vertex: Vertex): number => open.get(vertex) as number;
  const samePiece = (a: Vertex[], b: Vertex[]): boolean => {
    spend(a.length * b.length);
    if (!a.every((u) => b.some((v) => colourOf(u) === colourOf(v) && accepts(u, v)))) return false;
    // Where no colour repeats, the refined colours have already fixed every partner and every edge.
    if (new Set(a.map(colourOf)).size === a.length) return true;
    return isomorphic(new Map([...a, ...b].map((vertex) => [vertex, colourOf(vertex)])), accepts, spend);
  };
  return [...groupBy(pieces, (piece) => piece.map(colourOf).sort().join()).values()].every((alike) => {
    const [left, right] = sides(alike, (piece) => piece[0] as Vertex);
    return pairOff(left, right, samePiece, spend);
  });
}

function sides<T>(items: readonly T[], vertexOf: (item: T) => Vertex): [T[], T[]] {
  return [items.filter((item) => vertexOf(item).expected), items.filter((item) => !vertexOf(item).expected)];
}

function pairOff<T>(left: readonly T[], right: readonly T[], allowed: (a: T, b: T) => boolean, spend: Spend): boolean {
  if (left.length !== right.length) return false;
  if (left.length === 1) return allowed(left[0] as T, right[0] as T);
  const tried = (l: number, r: number): boolean => {
    spend(1);
    return allowed(left[l] as T, right[r] as T);
  };
  return matchAll(left.length, right.length, tried) !== undefined;
}
