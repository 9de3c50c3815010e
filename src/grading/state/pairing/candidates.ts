import type { Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import { components } from "./graph.js";

/** Which changes each want could pair with if every label were free to stand for any new key. */
export interface Candidates {
  /** For each want, the positions of those changes. Look-alike wants share one set. */
  readonly of: readonly ReadonlySet<number>[];
  /** Partners are always in the same family: a connected part of that relation. */
  readonly wantFamily: readonly number[];
  readonly changeFamily: readonly number[];
}

/** Equal for wants that differ only in the names of their labels. */
export function shapeOf({ kind, table, fields }: ExpectedRow): string {
  return JSON.stringify([kind, table, fields.map(({ name, pattern }) => [name, pattern])], (key, value) =>
    key === "name" ? undefined : value,
  );
}

export function candidatesOf(wants: readonly ExpectedRow[], { list, newIds }: Changes): Candidates {
  const byShape = new Map<string, Set<number>>();
  const anyNewKey = (_: string, id: string): boolean => newIds.has(id);
  const holders = list.map((): Set<number>[] => []);
  const of = wants.map((want) => {
    const shape = shapeOf(want);
    const known = byShape.get(shape);
    if (known) return known;
    const found = new Set<number>();
    list.forEach((change, index) => {
      if (fits(want, change, anyNewKey)) holders[index]?.push(found.add(index));
    });
    byShape.set(shape, found);
    return found;
  });
  const family = new Map<number | Set<number>, number>();
  const neighbours = (item: number | Set<number>): Iterable<number | Set<number>> =>
    typeof item === "number" ? (holders[item] ?? []) : item;
  for (const [index, members] of components([...list.keys(), ...byShape.values()], neighbours).entries()) {
    for (const member of members) family.set(member, index);
  }
  return {
    of,
    wantFamily: of.map((set) => family.get(set) as number),
    changeFamily: list.map((_, index) => family.get(index) as number),
  };
}
