import fc from "fast-check";
import { expect, it } from "vitest";
import { outcomeOf } from "../../src/grading/index.js";
import { diffTables } from "../../src/world/diff-tables.js";
import { canonicalJson } from "../../src/world/json.js";
import { passes, specs } from "../grading/state/desk.js";

it("pairs rows by key, in the order of table and key", () => {
  const before = { stops: [{ rental_id: 1, n: 2, at: "a" }], bikes: [{ id: "1" }, { id: "same", a: 1, b: 2 }] };
  const after = { stops: [{ rental_id: 1, n: 2, at: "b" }], bikes: [{ b: 2, a: 1, id: "same" }, { id: 1 }] };
  expect(diffTables(before, after, specs)).toEqual([
    { kind: "deleted", table: "bikes", key: "1", before: { id: "1" } },
    { kind: "created", table: "bikes", key: 1, after: { id: 1 } },
    { kind: "updated", table: "stops", key: [1, 2], before: before.stops[0], after: after.stops[0] },
  ]);
});

it("compares an undescribed table as a multiset, whatever its name", () => {
  const tables = (rows: string) => JSON.parse(`{"__proto__":${rows},"constructor":[]}`);
  expect(diffTables(tables('[{"a":1}]'), tables('[{"a":1},{"a":1}]'), specs)).toEqual([
    { kind: "created", table: "__proto__", key: null, after: { a: 1 } },
  ]);
  expect(diffTables({}, { toString: [{}] }, specs)).toHaveLength(1);
});

it("accounts for every row, in any order, when keys repeat or are absent", () => {
  const rows = fc.array(fc.record({ id: fc.nat(2), rental_id: fc.nat(1), n: fc.nat(1) }, { requiredKeys: [] }), {
    maxLength: 5,
  });
  const sorted = (list) => list.map(canonicalJson).sort();
  fc.assert(
    fc.property(fc.constantFrom("bikes", "rentals", "stops", "other"), rows, rows, (table, before, after) => {
      const effects = diffTables({ [table]: before }, { [table]: after }, specs);
      const side = (name) => effects.flatMap((effect) => effect[name] ?? []);
      expect(sorted([...before, ...side("after")])).toEqual(sorted([...after, ...side("before")]));
      expect(diffTables({ [table]: before.toReversed() }, { [table]: after.toReversed() }, specs)).toEqual(effects);
      expect(passes(effects, {})).toBe(sorted(before).join() === sorted(after).join());
      expect(passes(effects, outcomeOf(effects, specs))).toBe(true);
    }),
    { seed: 2, numRuns: 1000 },
  );
});
