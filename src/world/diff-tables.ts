import type { Effect } from "./effect.js";
import { canonicalJson, type Json, ownValue } from "./json.js";
import { type Row, type TableSpecs, type Tables, WHOLE_ROW } from "./table-spec.js";

/** The rows that have one key, in each of the two snapshots. */
interface Versions {
  readonly key: Json;
  readonly before: Row[];
  readonly after: Row[];
}

/**
 * The effects that lead from one snapshot to another, ordered by table and key. Rows are compared as JSON; the
 * grader applies the table's looser comparison. Rows that lack a key or share one are compared as a multiset.
 */
export function diffTables(before: Tables, after: Tables, specs: TableSpecs): Effect[] {
  const names = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return names.flatMap((table) => {
    const { key } = ownValue(specs, table) ?? WHOLE_ROW;
    const byKey = new Map<string, Versions>();
    for (const [side, tables] of [["before", before] as const, ["after", after] as const]) {
      for (const row of ownValue(tables, table) ?? []) {
        const value = keyOf(row, key);
        const text = canonicalJson(value);
        const versions = byKey.get(text) ?? { key: value, before: [], after: [] };
        byKey.set(text, versions);
        versions[side].push(row);
      }
    }
    return [...byKey].sort(byText).flatMap(([, versions]) => effectsOf(table, versions));
  });
}

function byText([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number {
  return a < b ? -1 : Number(a > b);
}

function keyOf(row: Row, fields: readonly string[]): Json {
  const values = fields.map((field) => ownValue(row, field) ?? null);
  if (values.every((value) => value === null)) return null;
  return values.length === 1 ? (values[0] as Json) : values;
}

function effectsOf(table: string, { key, before, after }: Versions): Effect[] {
  if (key !== null && before.length === 1 && after.length === 1) {
    const [old, current] = [before[0] as Row, after[0] as Row];
    if (canonicalJson(old) === canonicalJson(current)) return [];
    return [{ kind: "updated", table, key, before: old, after: current }];
  }
  const surplus = new Map<string, { row: Row; count: number }>();
  for (const [rows, step] of [[before, -1] as const, [after, 1] as const]) {
    for (const row of rows) {
      const text = canonicalJson(row);
      surplus.set(text, { row, count: (surplus.get(text)?.count ?? 0) + step });
    }
  }
  // A key that several rows share identifies none of them. A new row with such a key gets null, so that no reference
  // can resolve to it.
  const newKey = before.length + after.length === 1 ? key : null;
  return [...surplus].sort(byText).flatMap(([, { row, count }]) => {
    const effect: Effect =
      count > 0 ? { kind: "created", table, key: newKey, after: row } : { kind: "deleted", table, key, before: row };
    return Array.from({ length: Math.abs(count) }, () => effect);
  });
}
