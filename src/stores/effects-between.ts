import { canonicalJson, diffTables, type Effect, type Row, type TableSpecs } from "../world/index.js";

/** What leads from one state to another, when each is given by its effects on the same starting state. */
export function effectsBetween(from: readonly Effect[], to: readonly Effect[], specs: TableSpecs): readonly Effect[] {
  if (from.length === 0) return to;
  const surplus = new Map<string, { table: string; row: Row; count: number }>();
  const count = (table: string, row: Row, step: number): void => {
    const text = canonicalJson([table, row]);
    surplus.set(text, { table, row, count: (surplus.get(text)?.count ?? 0) + step });
  };
  for (const [effects, sign] of [[from, -1] as const, [to, 1] as const]) {
    for (const effect of effects) {
      if (effect.kind !== "created") count(effect.table, effect.before, -sign);
      if (effect.kind !== "deleted") count(effect.table, effect.after, sign);
    }
  }
  const [before, after] = [new Map<string, Row[]>(), new Map<string, Row[]>()];
  for (const { table, row, count } of surplus.values()) {
    const side = count < 0 ? before : after;
    const rows = side.get(table) ?? [];
    side.set(table, rows);
    for (let left = Math.abs(count); left > 0; left--) rows.push(row);
  }
  return diffTables(Object.fromEntries(before), Object.fromEntries(after), specs);
}
