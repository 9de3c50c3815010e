import { expect, it } from "vitest";
import { compareDatabases, nearMissOf } from "../../../src/benchmarks/tau2/compare-databases.js";

const POLICY = "A rental ends because it is 'not needed' or 'too dear'.";
const created = (key: string, after) => ({ table: "rentals", key, before: null, after });

it("pairs new rows by content, since a key may be a hash of the arguments", () => {
  const golden = [created("9f", { locker: "L1", hours: 2 }), created("a0", { locker: "L2", hours: 5 })];
  const actual = [created("a0", { locker: "L2", hours: 5 }), created("c3", { locker: "L1", hours: 3 })];
  expect(compareDatabases(actual, golden)).toMatchObject({
    findings: [{ kind: "wrong", key: "c3", field: "hours", expected: 2, actual: 3 }],
    achieved: 1,
  });
});

it.each([
  ["closure_reason", "Customer is moving", "Moving abroad", "text_only"],
  ["address.city", "New York", "new  york", "text_only"],
  ["address.city", "New York", "New Haven", undefined],
  ["end_reason", "not needed", "too dear", undefined],
  ["dispute_reason", "wrong_amount", "never_arrived", undefined],
  ["items", [{ ids: [1, 2] }, { ids: [3] }], [{ ids: [3] }, { ids: [2, 1] }], "order_only"],
  ["items", [1, 1, 2], [1, 2, 2], undefined],
])("gives a field %s that should be %j and is %j the flag %s", (field, expected, actual, flag) => {
  const { findings } = compareDatabases([created("1", { [field]: actual })], [created("1", { [field]: expected })]);
  expect(findings).toHaveLength(1);
  expect(nearMissOf(findings, POLICY)).toBe(flag);
});

it("raises no flag when anything else is wrong too", () => {
  const { findings } = compareDatabases(
    [created("1", { note: "One bag" })],
    [created("1", { note: "A bag" }), created("2", { hours: 1 })],
  );
  expect(findings.map(({ kind }) => kind).sort()).toEqual(["missing", "wrong"]);
  expect(nearMissOf(findings, POLICY)).toBeUndefined();
});
