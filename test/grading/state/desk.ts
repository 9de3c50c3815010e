import { type Outcome, UNCHANGED } from "../../../src/grading/state/expectation.js";
import { gradeEffects } from "../../../src/grading/state/grade.js";
import { type Effect, type Row, type TableSpec, type TableSpecs, WHOLE_ROW } from "../../../src/world/index.js";

const table = (spec: Partial<TableSpec>): TableSpec => ({ ...WHOLE_ROW, key: ["id"], ...spec });

export const specs: TableSpecs = {
  bikes: table({ references: { rental_id: "rentals" }, ignore: ["seen_at"], decimal: ["rate"], unordered: ["tags"] }),
  rentals: table({
    generated: true,
    references: { bike_id: "bikes" },
    ignore: ["created_at", "note"],
    unordered: ["extras"],
    decimal: ["price"],
  }),
  receipts: table({ generated: true, references: { rental_id: "rentals" } }),
  nodes: table({
    generated: true,
    references: { next: "nodes", other: "nodes", set: "nodes", path: "nodes" },
    unordered: ["set"],
  }),
  stops: table({ key: ["rental_id", "n"], references: { rental_id: "rentals" } }),
  covers: table({ key: ["rental_id"], references: { rental_id: "rentals" } }),
  claims: table({ references: { cover_id: "covers" } }),
  log: table({ key: [], ignore: ["at"] }),
};

function keyOf(name: string, row: Row) {
  const key = (specs[name]?.key ?? []).map((field) => row[field] ?? null);
  return key.length > 1 ? key : (key[0] ?? null);
}

export const created = (table: string, after: Row): Effect => ({
  kind: "created",
  table,
  key: keyOf(table, after),
  after,
});
export const deleted = (table: string, before: Row): Effect => ({
  kind: "deleted",
  table,
  key: keyOf(table, before),
  before,
});
export const updated = (table: string, before: Row, patch: Row): Effect => ({
  kind: "updated",
  table,
  key: keyOf(table, before),
  before,
  after: { ...before, ...patch },
});

export const outcome = (parts: Partial<Outcome>): Outcome => ({ ...UNCHANGED, ...parts });
export const grade = (effects: readonly Effect[], parts: Partial<Outcome>) =>
  gradeEffects(effects, [outcome(parts)], specs);
export const passes = (effects: readonly Effect[], parts: Partial<Outcome>) =>
  grade(effects, parts).matched.length === 1;
export const faults = (effects: readonly Effect[], parts: Partial<Outcome>) =>
  grade(effects, parts).findings.map(({ kind, table, field }) => [kind, table, field].join(" ").trim());

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, i) => make(i));

/** A fixed order that has nothing to do with the given one. */
export const scrambled = <T>(items: readonly T[]): T[] =>
  items
    .map((item, index) => ({ item, rank: Math.imul(index + 1, 0x9e3779b1) ** 2 % 1_000_003 }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
