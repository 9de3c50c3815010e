// The vertices of the reference graph, and two general graph algorithms: connected components and colour refinement.
import { groupBy } from "../../group-by.js";
import type { ChargeSteps } from "./budget.js";

/** A row or a generated key, on the expected side or the actual one. */
export interface Vertex {
  readonly expected: boolean;
  /** The row's index among the expected rows or the changes, or -1 for a key. */
  readonly index: number;
  /** Edges join rows to the keys that they hold, and are stored at both ends. `type` numbers the field and position. */
  readonly edges: { readonly type: number; readonly to: Vertex }[];
}

/** The colour of each vertex that is still to be paired. Only vertices of the same colour can be partners. */
export type Colouring = ReadonlyMap<Vertex, number>;

/** Returns the connected components, each in breadth-first order. Neighbours that are not among `items` are ignored. */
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

/**
 * Colour refinement (one-dimensional Weisfeiler-Leman). Splits the colour classes, or cells, until all vertices of a
 * cell have the same number of edges of each type into every cell, and returns the cells. An isomorphism can only map a
 * vertex to one in the same cell.
 */
export function refine(colouring: Colouring, charge: ChargeSteps): Set<Vertex>[] {
  const cells = [...groupBy(colouring.keys(), (vertex) => colouring.get(vertex)).values()].map((cell) => new Set(cell));
  const cellOf = new Map<Vertex, Set<Vertex>>();
  for (const cell of cells) for (const vertex of cell) cellOf.set(vertex, cell);
  // `cells` is also the work queue: each cell is used once to split the others, and new cells are appended. The part
  // that stays behind in a split needs no second turn, since its edges follow from those of the whole and the other
  // parts.
  for (const splitter of cells) {
    const edgeTypes = new Map<Vertex, number[]>();
    for (const { edges } of splitter) {
      charge(10 * (1 + edges.length));
      for (const { type, to } of edges) {
        if (edgeTypes.has(to)) edgeTypes.get(to)?.push(type);
        else if (cellOf.has(to)) edgeTypes.set(to, [type]);
      }
    }
    for (const [cell, touched] of groupBy(edgeTypes.keys(), (vertex) => cellOf.get(vertex) as Set<Vertex>)) {
      const parts = [...groupBy(touched, (vertex) => edgeTypes.get(vertex)?.sort().join()).values()];
      // The vertices without an edge to the splitter stay in the cell. If there are none, the largest part stays.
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
