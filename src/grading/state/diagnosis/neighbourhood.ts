import { groupBy } from "../../group-by.js";
import type { Change, Changes } from "../changes.js";
import type { ExpectedRow } from "../expectation.js";
import { isGeneratedKey } from "../fields/comparison.js";
import type { Candidates } from "../pairing/candidates.js";
import { actualLinks, wantedLinks } from "../pairing/links.js";

/** Counts of the kinds of rows that refer to a key, directly or through other new rows. */
type Surroundings = ReadonlyMap<number, number>;

interface Referrer {
  readonly family: number;
  readonly defines: string | undefined;
  readonly links: readonly { readonly field: string; readonly target: string }[];
}

const MAX_DEPTH = 12;
const MAX_REFERRERS = 256;
const MAX_LINKS = 16;
/** Past this, ties are broken blindly: a flood of linked rows gets a rougher diagnosis, not a slower one. */
const MAX_STEPS = 10_000_000;

/** Tells look-alike rows apart by what refers to them, so that a diagnosis blames the row that is really at fault. */
export function surveyor(
  wants: readonly ExpectedRow[],
  { list, newIds }: Changes,
  { wantFamily, changeFamily }: Candidates,
): (bound: ReadonlyMap<string, string>) => (label: string | undefined, id: string | undefined) => number {
  const linking = wants.map(({ fields, spec }) =>
    fields.filter(({ name, labels }) => labels.length > 0 && !isGeneratedKey(spec, name)),
  );
  const byTable = groupBy(wants.keys(), (index) => wants[index]?.table);
  const tableFields = new Map(
    [...byTable].map(([table, rows]) => [
      table,
      new Map(rows.flatMap((w) => linking[w] ?? []).map((f) => [f.name, f])),
    ]),
  );
  const referrers: Referrer[] = [
    ...wants.map(({ defines }, index) => ({
      family: wantFamily[index] as number,
      defines,
      links: (linking[index] ?? []).flatMap((f) => wantedLinks(f).map((link) => named(f.name, link.target))),
    })),
    ...list.map((change: Change, index) => ({
      family: changeFamily[index] as number,
      defines: change.id,
      links: [...(tableFields.get(change.effect.table)?.values() ?? [])].flatMap((f) =>
        actualLinks(change, f, newIds).map((link) => named(f.name, link.target)),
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
    const known = new Map<string | undefined, Surroundings>();
    const around = (start: string | undefined): Surroundings => {
      if (known.has(start)) return known.get(start) as Surroundings;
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
      // Whole levels only, so that the counts don't depend on the order of the rows.
      for (let depth = 0; depth < MAX_DEPTH && seen.size < MAX_REFERRERS; depth++) {
        const below: typeof level = [];
        for (const { key, path } of level) {
          for (const { row, field } of incoming.get(key ?? "") ?? []) {
            const next = count(`${path} ${row.family} ${field}`);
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
      const [a, b] = [around(label), around(id)];
      steps += a.size + b.size;
      return unlikeness(a, b);
    };
  };
}

function named(field: string, target: string): Referrer["links"][number] {
  return { field, target };
}

function unlikeness(a: Surroundings, b: Surroundings): number {
  let sum = 0;
  for (const [path, count] of a) sum += Math.abs(count - (b.get(path) ?? 0));
  for (const [path, count] of b) if (!a.has(path)) sum += count;
  return sum;
}
