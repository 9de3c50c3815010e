import { groupBy } from "../../group-by.js";
import { matchAll } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fits } from "../expectation.js";
import type { Spend } from "./budget.js";
import type { Candidates } from "./candidates.js";
import { components } from "./graph.js";
import { keyHolders } from "./key-holders.js";
import { wantedLinks } from "./links.js";
import { symmetryFinder } from "./symmetry.js";

/** A chain narrows by one link a round, which the search does more cheaply. */
const NARROWING_ROUNDS = 3;

/**
 * The general search, for labels under `one_of` and for look-alike rows of which only some name a reference.
 * It narrows each label to the keys whose holders can take the label's holders, then binds one label at a time for
 * as long as both the rows and the labels can still be paired.
 */
export function searchLabels(
  wants: readonly ExpectedRow[],
  changes: Changes,
  candidates: Candidates,
  spend: Spend,
): boolean {
  const labels = neighboursTogether(wants);
  const ids = [...changes.newIds];
  const { holders, twins } = keyHolders(wants, new Set(labels), changes, candidates);
  const labelHolders = groupBy(
    wants.flatMap(({ fields }, row) =>
      fields.flatMap((field) => wantedLinks(field).map(({ target }) => ({ target, row, field }))),
    ),
    ({ target }) => target,
  );
  const domains = new Map(labels.map((label) => [label, new Set(ids)]));
  const bound = new Map<string, string>();
  const taken = new Set<string>();

  // A label that no row uses has no domain: its row takes whichever key is left.
  const naming = (label: string, id: string): boolean =>
    bound.has(label) ? bound.get(label) === id : !taken.has(id) && (domains.get(label)?.has(id) ?? true);
  const assuming = <T>(pairs: readonly (readonly [string, string])[], test: () => T): T => {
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
  const rowFits = (w: number, c: number): boolean => {
    spend(1);
    if (!candidates.of[w]?.has(c)) return false;
    const want = wants[w] as ExpectedRow;
    spend(4 + want.uses.length ** 2);
    return fits(want, changes.list[c] as Change, naming);
  };
  const labelFits = (l: number, r: number): boolean => {
    spend(1);
    return naming(labels[l] as string, ids[r] as string);
  };
  const supported = (label: string, id: string): boolean => {
    const left = labelHolders.get(label) ?? [];
    const right = holders.get(id) ?? [];
    const allowed = (l: number, r: number): boolean =>
      left[l]?.field.name === right[r]?.field.name && rowFits(left[l]?.row ?? 0, right[r]?.row ?? 0);
    spend(3);
    if (left.length > right.length) return false;
    return assuming([[label, id]], () => matchAll(left.length, right.length, allowed) !== undefined);
  };
  let mirrorsOf: ReturnType<typeof symmetryFinder> | undefined;
  const search = (depth: number, oldRows?: number[], oldKeys?: number[]): boolean => {
    const keys = matchAll(labels.length, ids.length, labelFits, oldKeys);
    const rows = keys && matchAll(wants.length, wants.length, rowFits, oldRows);
    const label = labels[depth];
    if (!rows || label === undefined) return rows !== undefined;
    spend(ids.length);
    const choices = [...(domains.get(label) ?? [])].filter((id) => !taken.has(id) && supported(label, id));
    const ruledOut: [Set<string>, string][] = [];
    let mirrors: string[] | undefined;
    for (const alike of groupBy(choices, (id) => twins.get(id)).values()) {
      if (assuming([[label, alike[0] as string]], () => search(depth + 1, rows, keys))) return true;
      // Without this, look-alike groups of rows would be tried in every order before a wrong state is known as one.
      mirrorsOf ??= symmetryFinder(wants, spend);
      mirrors ??= mirrorsOf(label, bound);
      if (mirrors.length === 0) continue;
      for (const each of [label, ...mirrors]) {
        const domain = domains.get(each);
        for (const id of alike) if (domain?.delete(id)) ruledOut.push([domain, id]);
      }
      if (!matchAll(labels.length, ids.length, labelFits, keys)) break;
    }
    for (const [domain, id] of ruledOut) domain.add(id);
    return false;
  };

  for (let round = 0, narrowed = true; narrowed && round < NARROWING_ROUNDS; round++) {
    const guess = matchAll(labels.length, ids.length, labelFits);
    if (!guess) return false;
    const pairs = labels.map((label, l) => [label, ids[guess[l] as number] as string] as const);
    if (assuming(pairs, () => matchAll(wants.length, wants.length, rowFits))) return true;
    narrowed = false;
    for (const [label, domain] of domains) {
      for (const id of domain) if (!supported(label, id)) narrowed = domain.delete(id);
    }
  }
  return search(0);
}

/** The used labels, ordered so that a wrong choice is contradicted soon after it is made. */
function neighboursTogether(wants: readonly ExpectedRow[]): string[] {
  const rows = wants.map(({ defines, uses }) => (defines === undefined ? uses : [defines, ...uses]));
  const rowsOf = groupBy(
    rows.flatMap((row) => row.map((label) => ({ label, row }))),
    ({ label }) => label,
  );
  const used = wants.flatMap(({ uses }) => uses);
  return components(used, (label) => (rowsOf.get(label) ?? []).flatMap(({ row }) => row))
    .sort((a, b) => b.length - a.length)
    .flat();
}
