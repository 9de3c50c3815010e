import { expect, test } from "vitest";
import { recordPairs } from "../../src/web/record-pairs.js";

const created = (key, after) => ({ kind: "created", table: "t", key, after });
const finding = (kind, key, field, expected, actual) => ({
  kind,
  effect: "created",
  table: "t",
  key,
  field,
  expected,
  actual,
});
const pairsOf = (effects, findings, entries, verdict = "fail") =>
  recordPairs({ verdict, effects, findings, rubrics: [], expected: { created: { t: entries } } }).map(
    ({ status, key, entry, mismatches }) => [status, key, entry, [...mismatches.keys()]],
  );

test("each record is paired with its own expected entry, the faulty ones first", () => {
  const [tea, jam, egg] = [{ item: "tea", n: 1 }, { item: "jam", n: { max: 2 } }, { item: "egg" }];
  const effects = [created(1, { item: "tea", n: 1 }), created(2, { item: "jam", n: 5 }), created(3, { item: "ham" })];
  const findings = [
    finding("extra", 3, null, null, { item: "ham" }),
    finding("missing", null, null, egg, null),
    finding("wrong", 2, "n", jam.n, 5),
  ];
  expect(pairsOf(effects, findings, [egg, jam, tea])).toEqual([
    ["wrong", 2, jam, ["n"]],
    ["missing", null, egg, []],
    ["extra", 3, undefined, []],
    ["right", 1, tea, []],
  ]);
});

test("where two entries could be a record's, neither is shown as its own", () => {
  const entries = [{ n: { max: 2 } }, { n: { min: 5 } }];
  expect(pairsOf([created(1, { n: 1 })], [], entries, "pass")).toEqual([["right", 1, undefined, []]]);
});

test("of two equal rows without a key, only one is extra", () => {
  const row = { item: "tea" };
  const pairs = pairsOf([created(null, row), created(null, row)], [finding("extra", null, null, null, row)], [row]);
  expect(pairs.map(([status]) => status)).toEqual(["extra", "right"]);
});

test.each(["system_error", "interrupted", "fail"])("with %s and no findings, no record is called right", (verdict) => {
  expect(pairsOf([created(1, {})], [], [], verdict)).toEqual([["ungraded", 1, undefined, []]]);
});
