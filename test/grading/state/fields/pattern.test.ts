import { expect, it, vi } from "vitest";
import { nfc } from "../../../../src/grading/state/fields/comparison.js";
import type { Json } from "../../../../src/world/index.js";
import { created, passes } from "../desk.js";

// In rentals, price is decimal and extras is unordered.
const cases: [field: string, expected: Json, accepted: Json[], refused: Json[]][] = [
  ["x", 1, [1], ["1", true, [1], null]],
  ["x", null, [null], ["", 0, false, [], {}, "null"]],
  ["x", "\u00e9", ["e\u0301"], ["e", "\u00c9"]],
  ["x", { a: 1, b: null }, [{ a: 1 }, { c: null, a: 1 }], [{ a: 1, c: 2 }, {}, [1]]],
  ["x", { "\u00e9": 1 }, [{ "e\u0301": 1 }], [{ "e\u0301": 2, "\u00e9": 1 }]],
  ["x", [1, 2], [[1, 2]], [[2, 1], [1], [1, 2, null]]],
  ["price", "12.50", [12.5, "12.500", "+012.5", "1.25e1"], ["12.51", "-12.5", "12,5", "125", ""]],
  ["price", 0, ["-0.00", "0e5"], ["", ".", null, false]],
  ["price", "9007199254740993", ["9007199254740993.0"], ["9007199254740992", 9007199254740992]],
  ["price", "0.3", [0.3], [0.1 + 0.2, "0.30000000000000000001"]],
  [
    "price",
    { min: "9.5", max: 100 },
    ["9.50", 10, "100.0"],
    ["9.49", "100.0000000000000000001", "-10", "1e999999999", "x"],
  ],
  ["price", { min: -2, max: "-0.5" }, ["-1", -2], [0, "-2.1", "-0.05"]],
  ["x", { min: 1, max: 3 }, [1, 2.5, 3], [0, 4, "2", null, true, [2]]],
  [
    "x",
    { min: "2026-03-01", max: "2026-03-02" },
    ["2026-03-01", "2026-03-02T23:59:00-08:00"],
    ["2026-03-03", "2026-02-29", "2026-03-01x", "soon", 5],
  ],
  [
    "x",
    { max: "2026-03-02T10:00:00Z" },
    ["2026-03-02T11:00+01:00", "2026-03-02T10:00:00.000Z"],
    ["2026-03-02T09:30-01:00", "2026-03-02T10:00:00.001Z", "2026-03-01"],
  ],
  ["x", { min: "09:00", max: "12:00" }, ["09:00:00", "2026-03-02T11:00+09:00"], ["12:01", "2026-03-02"]],
  ["x", { one_of: ["a", { min: 5 }, null] }, ["a", 6, null], ["b", 4, ["a"]]],
  ["x", { any: true }, ["a", null, [1]], []],
  ["x", { contains: "caf\u00e9" }, ["a cafe\u0301.", ["x", "caf\u00e9"]], ["Caf\u00e9", ["a caf\u00e9"], null]],
  ["x", { contains: ["a", "b"] }, ["b a", ["b", "c", "a"]], ["a", ["a", "a"]]],
  [
    "x",
    { legs: [{ to: { one_of: ["A", "B"] } }] },
    [{ legs: [{ to: "B" }] }],
    [{ legs: [{ to: "C" }] }, { legs: [{ to: "A", via: "C" }] }],
  ],
  [
    "extras",
    ["a", "a", "b"],
    [["b", "a", "a"]],
    [
      ["a", "b", "b"],
      ["a", "b"],
    ],
  ],
  [
    "extras",
    [{ one_of: ["a", "b"] }, "a"],
    [
      ["a", "b"],
      ["a", "a"],
    ],
    [["b", "b"]],
  ],
  ["extras", [[1, 2], [3]], [[[3], [1, 2]]], [[[3], [2, 1]]]],
  ["x", { equals: { min: 1 } }, [{ min: 1 }], [2]],
  ["bike_id", { equals: "$a" }, ["$a"], ["B-1"]],
  ["x", { any: false }, [], [1, null]],
  ["x", { min: null }, [], [1, null]],
];

it.each(cases)("%s: %j", (field, expected, accepted, refused) => {
  const accepts = (value: Json) =>
    passes([created("rentals", { id: 1, [field]: value })], { created: { rentals: [{ [field]: expected }] } });
  expect([...accepted, ...refused].filter(accepts)).toEqual(accepted);
});

it("normalises a long run of marks in short pieces, since the whole would take minutes", () => {
  const text = `e${"\u0301".repeat(5000)}${"\u0316".repeat(5000)}`;
  const normalize = vi.spyOn(String.prototype, "normalize");
  const normal = nfc(text);
  const longest = Math.max(...normalize.mock.contexts.map((piece) => String(piece).length));
  normalize.mockRestore();
  expect([normal.length, longest]).toEqual([text.length, 64]);
});
