import { expect, test } from "vitest";
import { blameCalls } from "../../src/web/blame.js";
import { recordPairs } from "../../src/web/record-pairs.js";

const row = { table: "t", key: 1 };
const created = (after) => ({ kind: "created", ...row, after });
const updated = (before, after) => ({ kind: "updated", ...row, before, after });
const history = [
  created({ a: 1, b: 1 }),
  updated({ a: 1, b: 1 }, { a: 1, b: 2 }),
  updated({ a: 1, b: 2 }, { a: 1, b: 3 }),
];

function blamed(kind: string, field: string | null, left, calls) {
  const findings = [{ kind, effect: left.kind, ...row, field, expected: 0, actual: 0 }];
  const pairs = recordPairs({ verdict: "fail", effects: [left], findings, rubrics: [], expected: null });
  return [
    ...blameCalls(
      pairs,
      calls.map((effect, index) => ({ index, effects: [effect] })),
    ),
  ];
}

test("a field is blamed on its last writer, and a whole row on its creator", () => {
  const left = created({ a: 1, b: 3 });
  expect(blamed("wrong", "a", left, history)).toEqual([[0, "wrong"]]);
  expect(blamed("wrong", "b", left, history)).toEqual([[2, "wrong"]]);
  expect(blamed("extra", null, left, history)).toEqual([[0, "extra"]]);
});

test("a field that no call wrote is blamed on none", () => {
  expect(blamed("wrong", "a", history[1], [history[1]])).toEqual([]);
});
