import type { Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import { components } from "./graph.js";

/**
 * Which changes each expected row could pair with, if every label could stand for any new key. This is a bipartite
 * graph, and every valid pairing uses only its edges.
 */
export interface Candidates {
  /** For each expected row, the indexes of those changes. Rows of the same shape share one set. */
  readonly of: readonly ReadonlySet<number>[];
  /** The number of the connected component that each row is in. Two rows can pair only within one component. */
  readonly expectedComponent: readonly number[];
  readonly changeComponent: readonly number[];
}

/** Returns a row's shape: a text that is equal for expected rows that differ only in the names of their labels. */
export function shapeOf({ kind, table, fields }: ExpectedRow): string {
  return JSON.stringify([kind, table, fields.map(({ name, pattern }) => [name, pattern])], (key, value) =>
    key === "name" ? undefined : value,
  );
}

export function candidatesOf(expectedRows: readonly ExpectedRow[], { list, newIds }: Changes): Candidates {
  const byShape = new Map<string, Set<number>>();
  const anyNewKey = (_: string, id: string): boolean => newIds.has(id);
  // For each change, the candidate sets that contain it. Components are found over changes and these shared sets.
  const setsContaining = list.map((): Set<number>[] => []);
  const of = expectedRows.map((expectedRow) => {
    const shape = shapeOf(expectedRow);
    const known = byShape.get(shape);
    if (known) return known;
    const found = new Set<number>();
    list.forEach((change, index) => {
      if (fits(expectedRow, change, anyNewKey)) setsContaining[index]?.push(found.add(index));
    });
    byShape.set(shape, found);
    return found;
  });
  const componentOf = new Map<number | Set<number>, number>();
  const neighbours = (item: number | Set<number>): Iterable<number | Set<number>> =>
    typeof item === "number" ? (setsContaining[item] ?? []) : item;
  for (const [index, members] of components([...list.keys(), ...byShape.values()], neighbours).entries()) {
    for (const member of members) componentOf.set(member, index);
  }
  return {
    of,
    expectedComponent: of.map((set) => componentOf.get(set) as number),
    changeComponent: list.map((_, index) => componentOf.get(index) as number),
  };
}
