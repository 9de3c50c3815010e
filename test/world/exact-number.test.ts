import fc from "fast-check";
import { expect, test } from "vitest";
import { diffTables } from "../../src/world/diff-tables.js";
import { isExactNumber, numberFrom, stringifyJson } from "../../src/world/exact-number.js";
import { WHOLE_ROW } from "../../src/world/table-spec.js";

test("a number that a double holds stays a plain number", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (double) => {
      expect(numberFrom(String(double))).toBe(double + 0);
    }),
  );
  expect([numberFrom("12.50"), numberFrom(7n), numberFrom("1e3"), numberFrom("x")]).toEqual([12.5, 7, 1000, undefined]);
});

test("any other number is written with the digits that it came with", () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 64n), max: 2n ** 64n }), (id) => {
      expect(stringifyJson({ id: numberFrom(id), note: "exact:1" })).toBe(`{"id":${id},"note":"exact:1"}`);
    }),
  );
  expect(stringifyJson([numberFrom("0.1234567890123456789010"), numberFrom("1e999")])).toBe(
    "[0.123456789012345678901,1e999]",
  );
  expect(isExactNumber(numberFrom("9007199254740993"))).toBe(true);
});

test("a change in the last digit of a 64-bit id is an effect", () => {
  const payments = (payee) => ({ payments: [{ id: 1, payee: numberFrom(payee) }] });
  const specs = { payments: { ...WHOLE_ROW, key: ["id"] } };
  expect(diffTables(payments("9007199254740993"), payments("9007199254740992"), specs)).toHaveLength(1);
  expect(diffTables(payments("9007199254740993"), payments("9007199254740993.0"), specs)).toEqual([]);
});
