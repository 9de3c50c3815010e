import { groupBy } from "../../group-by.js";
import type { ExpectedRow } from "../expectation.js";
import type { ChargeSteps } from "./budget.js";
import { shapeOf } from "./candidates.js";

/** An expected row, reduced to the number of its shape (see `shapeOf`) and its labels in field order. */
interface LabelledRow {
  readonly shape: number;
  readonly labels: readonly string[];
}

/**
 * Returns a function that lists the unbound labels that are symmetric to a given one. Two labels are symmetric if an
 * automorphism of the expected rows maps one to the other and leaves the bound labels fixed. It turns any valid pairing
 * into another, so a key that fails for one of the labels fails for both.
 *
 * The test walks outwards from each label and compares the two descriptions. Equal descriptions prove a symmetry. It
 * may miss some, which only costs the search more steps.
 */
export function symmetryFinder(
  expectedRows: readonly ExpectedRow[],
  charge: ChargeSteps,
): (label: string, bound: ReadonlyMap<string, string>) => string[] {
  const shapes = new Map<string, number>();
  const rows = expectedRows.map((expectedRow): LabelledRow => {
    const text = shapeOf(expectedRow);
    if (!shapes.has(text)) shapes.set(text, shapes.size);
    return { shape: shapes.get(text) as number, labels: expectedRow.fields.flatMap(({ labels }) => labels) };
  });
  // A label's role in a row is the row's shape and the label's position in it. Symmetric labels have the same roles.
  const occurrences = groupBy(
    rows.flatMap((row) => row.labels.map((label, at) => ({ label, row, role: `${row.shape}.${at}` }))),
    ({ label }) => label,
  );
  for (const list of occurrences.values()) list.sort((a, b) => Number(a.role > b.role) - Number(a.role < b.role));
  const rolesOf = (label: string): string => (occurrences.get(label) ?? []).map(({ role }) => role).join();
  const byRoles = groupBy(occurrences.keys(), rolesOf);

  /**
   * Describes the rows that can be reached from `start` through unbound labels. Unbound labels are numbered in the
   * order of the walk, so that their names don't matter, and bound ones keep their names.
   */
  const describeFrom = (start: string, bound: ReadonlyMap<string, string>): string => {
    const numbers = new Map([[start, 0]]);
    const seen = new Set<LabelledRow>();
    const described: (string | number)[][] = [];
    for (const label of numbers.keys()) {
      for (const { row } of occurrences.get(label) ?? []) {
        if (seen.has(row)) continue;
        seen.add(row);
        charge(1 + row.labels.length);
        for (const each of row.labels) if (!bound.has(each) && !numbers.has(each)) numbers.set(each, numbers.size);
        described.push([row.shape, ...row.labels.map((each) => numbers.get(each) ?? each)]);
      }
    }
    return JSON.stringify(described);
  };

  return (label, bound) => {
    const others = (byRoles.get(rolesOf(label)) ?? []).filter((other) => other !== label && !bound.has(other));
    const own = others.length > 0 && describeFrom(label, bound);
    return others.filter((other) => describeFrom(other, bound) === own);
  };
}
