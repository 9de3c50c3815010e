import { groupBy } from "../../group-by.js";
import type { ExpectedRow } from "../expectation.js";
import type { Spend } from "./budget.js";
import { shapeOf } from "./candidates.js";

/** An expected row, as its kind among the look-alikes and the labels that it holds, in the order of its fields. */
interface LabelledRow {
  readonly shape: number;
  readonly labels: readonly string[];
}

/**
 * Finds the labels that play the same part as a given one, with the bound labels held fixed. Swapping such labels,
 * each with the rows around it, turns one pairing into another. So a key that fails for one fails for all of them.
 */
export function symmetryFinder(
  wants: readonly ExpectedRow[],
  spend: Spend,
): (label: string, bound: ReadonlyMap<string, string>) => string[] {
  const shapes = new Map<string, number>();
  const rows = wants.map((want): LabelledRow => {
    const text = shapeOf(want);
    if (!shapes.has(text)) shapes.set(text, shapes.size);
    return { shape: shapes.get(text) as number, labels: want.fields.flatMap(({ labels }) => labels) };
  });
  const places = groupBy(
    rows.flatMap((row) => row.labels.map((label, at) => ({ label, row, part: `${row.shape}.${at}` }))),
    ({ label }) => label,
  );
  for (const held of places.values()) held.sort((a, b) => Number(a.part > b.part) - Number(a.part < b.part));
  const partsOf = (label: string): string => (places.get(label) ?? []).map(({ part }) => part).join();
  const alike = groupBy(places.keys(), partsOf);

  /** The rows that free labels join to `start`, with those labels numbered as they are met. */
  const surroundings = (start: string, bound: ReadonlyMap<string, string>): string => {
    const numbers = new Map([[start, 0]]);
    const seen = new Set<LabelledRow>();
    const described: (string | number)[][] = [];
    for (const label of numbers.keys()) {
      for (const { row } of places.get(label) ?? []) {
        if (seen.has(row)) continue;
        seen.add(row);
        spend(1 + row.labels.length);
        for (const each of row.labels) if (!bound.has(each) && !numbers.has(each)) numbers.set(each, numbers.size);
        described.push([row.shape, ...row.labels.map((each) => numbers.get(each) ?? each)]);
      }
    }
    return JSON.stringify(described);
  };

  return (label, bound) => {
    const others = (alike.get(partsOf(label)) ?? []).filter((other) => other !== label && !bound.has(other));
    const own = others.length > 0 && surroundings(label, bound);
    return others.filter((other) => surroundings(other, bound) === own);
  };
}
