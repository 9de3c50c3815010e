import { groupBy } from "../../group-by.js";
import type { Change, Changes } from "../changes.js";
import type { ExpectedRow } from "../expectation.js";
import { isGeneratedKey } from "../fields/comparison.js";
import type { Candidates } from "../pairing/candidates.js";
import { actualLinks, expectedLinks } from "../pairing/links.js";

/**
 * A key's neighbourhood: how many chains of references of each kind lead to it, directly or through other new rows. A
 * chain's kind is the sequence of candidate components and fields along it, given as a number.
 */
type Neighbourhood = ReadonlyMap<number, number>;

/** An expected row or a change, reduced to the label or key that it defines and those that it refers to. */
interface Referrer {
  readonly component: number;
  readonly defines: string | undefined;
  readonly links: readonly { readonly field: string; readonly target: string }[];
}

const MAX_DEPTH = 12;
const MAX_REFERRERS = 256;
const MAX_LINKS = 16;
/**
 * After this many steps, ties are broken arbitrarily. Very many linked rows then get a rougher diagnosis rather than a
 * slower one.
 */
const MAX_STEPS = 10_000_000;

/**
 * Tells look-alike rows apart by what refers to them, so that a diagnosis blames the row that is really at fault. Given
 * the labels that are bound so far, it returns a function that measures how much a label's neighbourhood differs from a
 * new key's.
 */
export function neighbourhoodDistance(
  expectedRows: readonly ExpectedRow[],
  { list, newIds }: Changes,
  { expectedComponent, changeComponent }: Candidates,
): (bound: ReadonlyMap<string, string>) => (label: string | undefined, id: string | undefined) => number {
  const referenceFields = expectedRows.map(({ fields, spec }) =>
    fields.filter(({ name, labels }) => labels.length > 0 && !isGeneratedKey(spec, name)),
  );
  const byTable = groupBy(expectedRows.keys(), (index) => expectedRows[index]?.table);
  const tableFields = new Map(
    [...byTable].map(([table, rows]) => [
      table,
      new Map(rows.flatMap((e) => referenceFields[e] ?? []).map((field) => [field.name, field])),
    ]),
  );
  const referrers: Referrer[] = [
    ...expectedRows.map(({ defines }, index) => ({
      component: expectedComponent[index] as number,
      defines,
      links: (referenceFields[index] ?? []).flatMap((field) =>
        expectedLinks(field).map((link) => fieldLink(field.name, link.target)),
      ),
    })),
    ...list.map((change: Change, index) => ({
      component: changeComponent[index] as number,
      defines: change.id,
      links: [...(tableFields.get(change.effect.table)?.values() ?? [])].flatMap((field) =>
        actualLinks(change, field, newIds).map((link) => fieldLink(field.name, link.target)),
      ),
    })),
  ];
  const incoming = groupBy(
    referrers.flatMap((row) => row.links.map((link) => ({ row, ...link }))),
    ({ target }) => target,
  );

  let steps = 0;
  return (bound) => {
    const taken = new Set(bound.values());
    const paths = new Map<string, number>();
    const known = new Map<string | undefined, Neighbourhood>();
    const neighbourhoodOf = (start: string | undefined): Neighbourhood => {
      if (known.has(start)) return known.get(start) as Neighbourhood;
      const counts = new Map<number, number>();
      known.set(start, counts);
      const count = (path: string): number => {
        steps += 10;
        const id = paths.get(path) ?? paths.size;
        paths.set(path, id);
        counts.set(id, (counts.get(id) ?? 0) + 1);
        return id;
      };
      const seen = new Set([start]);
      let level = [{ key: start, path: -1 }];
      // Walk the references backwards, breadth first. The limits apply only between levels, so that the counts don't
      // depend on the order of the rows.
      for (let depth = 0; depth < MAX_DEPTH && seen.size < MAX_REFERRERS; depth++) {
        const below: typeof level = [];
        for (const { key, path } of level) {
          for (const { row, field } of incoming.get(key ?? "") ?? []) {
            const next = count(`${path} ${row.component} ${field}`);
            // For a direct referrer, also count which of the bound keys it refers to.
            for (const link of depth === 0 && row.links.length < MAX_LINKS ? row.links : []) {
              const id = taken.has(link.target) ? link.target : bound.get(link.target);
              if (id) count(`${next} ${link.field} ${id}`);
            }
            if (row.defines !== undefined && !seen.has(row.defines)) below.push({ key: row.defines, path: next });
            seen.add(row.defines);
          }
        }
        level = below;
      }
      return counts;
    };
    return (label, id) => {
      if (steps > MAX_STEPS) return Infinity;
      const [a, b] = [neighbourhoodOf(label), neighbourhoodOf(id)];
      steps += a.size + b.size;
      return countDistance(a, b);
    };
  };
}

function fieldLink(field: string, target: string): Referrer["links"][number] {
  return { field, target };
}

/** The L1 distance between two sets of counts. */
function countDistance(a: Neighbourhood, b: Neighbourhood): number {
  let sum = 0;
  for (const [path, count] of a) sum += Math.abs(count - (b.get(path) ?? 0));
  for (const [path, count] of b) if (!a.has(path)) sum += count;
  return sum;
}
