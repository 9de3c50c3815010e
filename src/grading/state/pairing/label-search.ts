import { groupBy } from "../../group-by.js";
import { matchAll } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import type { ChargeSteps } from "./budget.js";
import type { Candidates } from "./candidates.js";
import { components } from "./graph.js";
import { keyHolders } from "./key-holders.js";
import { expectedLinks } from "./links.js";
import { symmetryFinder } from "./symmetry.js";

/** In a chain of references, each round prunes only one more link, which the search itself does more cheaply. */
const MAX_PROPAGATION_ROUNDS = 3;

/**
 * Decides the cases that the reference graph can't express: labels under `one_of`, and look-alike rows of which only
 * some name a reference. It treats them as a constraint satisfaction problem. The variables are the labels, the domain
 * of each is the new keys, and no two labels may take the same key.
 *
 * 1. Propagation. For a few rounds, try one assignment of all labels in case it works, then remove from each domain the
 *    keys that can't support the label.
 * 2. Backtracking. Bind one label at a time. At each node, two bipartite matchings must still exist: labels to keys,
 *    and expected rows to changes. Each starts from the parent node's matching.
 * 3. Symmetry breaking. Try only one of several interchangeable keys (key-holders.ts). When a key fails for a label,
 *    rule it out for the labels that are symmetric to that one (symmetry.ts).
 */
export function searchLabels(
  expectedRows: readonly ExpectedRow[],
  changes: Changes,
  candidates: Candidates,
  charge: ChargeSteps,
): boolean {
  const labels = labelsInSearchOrder(expectedRows);
  const ids = [...changes.newIds];
  const { holders, keyClasses } = keyHolders(expectedRows, new Set(labels), changes, candidates);
  const labelHolders = groupBy(
    expectedRows.flatMap(({ fields }, row) =>
      fields.flatMap((field) => expectedLinks(field).map(({ target }) => ({ target, row, field }))),
    ),
    ({ target }) => target,
  );
  const domains = new Map(labels.map((label) => [label, new Set(ids)]));
  const bound = new Map<string, string>();
  const taken = new Set<string>();

  // A label that no row uses has no domain: its row takes whichever key is left.
  const canStandFor = (label: string, id: string): boolean =>
    bound.has(label) ? bound.get(label) === id : !taken.has(id) && (domains.get(label)?.has(id) ?? true);
  /** Runs `test` with these labels bound to these keys, and unbinds them afterwards. */
  const withBindings = <T>(pairs: readonly (readonly [string, string])[], test: () => T): T => {
    for (const [label, id] of pairs) {
      bound.set(label, id);
      taken.add(id);
    }
    const result = test();
    for (const [label, id] of pairs) {
      bound.delete(label);
      taken.delete(id);
    }
    return result;
  };
  const rowFits = (e: number, c: number): boolean => {
    charge(1);
    if (!candidates.of[e]?.has(c)) return false;
    const expectedRow = expectedRows[e] as ExpectedRow;
    charge(4 + expectedRow.uses.length ** 2);
    return fits(expectedRow, changes.list[c] as Change, canStandFor);
  };
  const labelFits = (l: number, r: number): boolean => {
    charge(1);
    return canStandFor(labels[l] as string, ids[r] as string);
  };
  /** Whether each expected row that holds the label can get a change of its own that holds the key in that field. */
  const isSupported = (label: string, id: string): boolean => {
    const left = labelHolders.get(label) ?? [];
    const right = holders.get(id) ?? [];
    const allowed = (l: number, r: number): boolean =>
      left[l]?.field.name === right[r]?.field.name && rowFits(left[l]?.row ?? 0, right[r]?.row ?? 0);
    charge(3);
    if (left.length > right.length) return false;
    return withBindings([[label, id]], () => matchAll(left.length, right.length, allowed) !== undefined);
  };
  let symmetricTo: ReturnType<typeof symmetryFinder> | undefined;
  const search = (depth: number, parentRows?: number[], parentKeys?: number[]): boolean => {
    const keys = matchAll(labels.length, ids.length, labelFits, parentKeys);
    const rows = keys && matchAll(expectedRows.length, expectedRows.length, rowFits, parentRows);
    const label = labels[depth];
    if (!rows || label === undefined) return rows !== undefined;
    charge(ids.length);
    const choices = [...(domains.get(label) ?? [])].filter((id) => !taken.has(id) && isSupported(label, id));
    const ruledOut: [Set<string>, string][] = [];
    let symmetric: string[] | undefined;
    for (const equivalentKeys of groupBy(choices, (id) => keyClasses.get(id)).values()) {
      if (withBindings([[label, equivalentKeys[0] as string]], () => search(depth + 1, rows, keys))) return true;
      // Without symmetry breaking, a wrong state would be rejected only after trying look-alike rows in every order.
      symmetricTo ??= symmetryFinder(expectedRows, charge);
      symmetric ??= symmetricTo(label, bound);
      if (symmetric.length === 0) continue;
      for (const each of [label, ...symmetric]) {
        const domain = domains.get(each);
        for (const id of equivalentKeys) if (domain?.delete(id)) ruledOut.push([domain, id]);
      }
      if (!matchAll(labels.length, ids.length, labelFits, keys)) break;
    }
    // These keys were ruled out only under the current bindings, so restore them before backtracking.
    for (const [domain, id] of ruledOut) domain.add(id);
    return false;
  };

  for (let round = 0, narrowed = true; narrowed && round < MAX_PROPAGATION_ROUNDS; round++) {
    const guess = matchAll(labels.length, ids.length, labelFits);
    if (!guess) return false;
    const pairs = labels.map((label, l) => [label, ids[guess[l] as number] as string] as const);
    if (withBindings(pairs, () => matchAll(expectedRows.length, expectedRows.length, rowFits))) return true;
    narrowed = false;
    for (const [label, domain] of domains) {
      for (const id of domain) if (!isSupported(label, id)) narrowed = domain.delete(id);
    }
  }
  return search(0);
}

/**
 * Orders the labels that rows refer to: breadth first through the rows that share them, largest component first.
 * Related labels are then bound one after another, so a wrong choice fails early.
 */
function labelsInSearchOrder(expectedRows: readonly ExpectedRow[]): string[] {
  const rows = expectedRows.map(({ defines, uses }) => (defines === undefined ? uses : [defines, ...uses]));
  const rowsOf = groupBy(
    rows.flatMap((row) => row.map((label) => ({ label, row }))),
    ({ label }) => label,
  );
  const used = expectedRows.flatMap(({ uses }) => uses);
  return components(used, (label) => (rowsOf.get(label) ?? []).flatMap(({ row }) => row))
    .sort((a, b) => b.length - a.length)
    .flat();
}
