import { groupBy } from "../../group-by.js";
import type { Spend } from "./budget.js";

/** A row or a generated key, on the expected side or the actual one. */
export interface Vertex {
  readonly expected: boolean;
  /** The position of the row among the wants or the changes; -1 for a key. */
  readonly index: number;
  readonly edges: { readonly slot: number; readonly to: Vertex }[];
}

/** The vertices in play. Only vertices of one colour can be partners. */
export type Colouring = ReadonlyMap<Vertex, number>;

export function components<T>(items: Iterable<T>, neighbours: (item: T) => Iterable<T>): T[][] {
  const unseen = new Set(items);
  const found: T[][] = [];
  for (const start of unseen) {
    unseen.delete(start);
    const component = [start];
    for (const item of component) for (const next of neighbours(item)) if (unseen.delete(next)) component.push(next);
    found.push(component);
  }
  return found;
}

/** Splits colours until all vertices of a colour have the same edges to each other colour. Returns the classes. */
export function refine(colouring: Colouring, spend: Spend): Set<Vertex>[] {
  const cells = [...groupBy(colouring.keys(), (vertex) => colouring.get(vertex)).values()].map((cell) => new Set(cell));
  const cellOf = new Map<Vertex, Set<Vertex>>();
  for (const cell of cells) for (const vertex of cell) cellOf.set(vertex, cell);
  // The part that stays in a split cell needs no second turn: the whole and the other parts determine its edges.
  for (const splitter of cells) {
    const slots = new Map<Vertex, number[]>();
    for (const { edges } of splitter) {
      spend(10 * (1 + edges.length));
      for (const { slot, to } of edges) {
        if (slots.has(to)) slots.get(to)?.push(slot);
        else if (cellOf.has(to)) slots.set(to, [slot]);
      }
    }
    for (const [cell, touched] of groupBy(slots.keys(), (vertex) => cellOf.get(vertex) as Set<Vertex>)) {
      const parts = [...groupBy(touched, (vertex) => slots.get(vertex)?.sort().join()).values()];
      if (touched.length === cell.size) parts.sort((a, b) => a.length - b.length).pop();
      for (const part of parts) {
        const split = new Set(part);
        cells.push(split);
        for (const vertex of part) {
          cell.delete(vertex);
          cellOf.set(vertex, split);
        }
      }
    }
  }
  return cells;
}
