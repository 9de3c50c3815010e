import { expect, it } from "vitest";
import { compareStates } from "../../../../src/benchmarks/thinkingbox/grade/compare-states.js";
import type { Tables } from "../../../../src/world/index.js";

const SHAPES = {
  loans: { key: ["id"], unstable: ["note"], only: ["id", "title", "note", "shelves"] },
  readers: { key: ["email"], unstable: [], only: null },
};

function compare(result: Tables, golden: Tables, initial: Tables = {}) {
  const states = { initial_db_state: initial, result_db_state: result, golden_db_state: golden };
  const text = JSON.stringify({ ...states, result_db_hash: "a", golden_db_hash: "b" });
  return compareStates({ server: "lending", text, tables: SHAPES });
}

const loans = (prefix: string, ...titles: string[]) => titles.map((title, at) => ({ id: `${prefix}${at + 1}`, title }));
const receipts = (field: string, ...values: string[]) =>
  values.map((value, at) => ({ id: `RC-${at}`, reader: at, [field]: value }));

it.each([
  ["nothing refers to them", "LN-", [], []],
  ["references follow them", "LN-", receipts("about", "LN-2", "LN-1"), receipts("about", "LN-1", "LN-2")],
  ["a text lists both", "LN-", receipts("about", "LN-1, LN-2"), receipts("about", "LN-1, LN-2")],
  ["numbers that name their table follow them", "", receipts("loan_id", "2", "1"), receipts("loan_id", "1", "2")],
  ["an unrelated number looks like one", "", receipts("floor", "1"), receipts("floor", "1")],
])("finds only ids exchanged when %s", (_, prefix, actual, expected) => {
  const result = { loans: loans(prefix, "Kim", "Emma"), receipts: actual };
  expect(compare(result, { loans: loans(prefix, "Emma", "Kim"), receipts: expected })).toMatchObject({
    state: "ids_only",
    findings: [],
  });
});

it.each([
  ["LN-", "about", "LN-1", "LN-2"],
  ["", "loan_id", "1", "2"],
  ["LN-", "about", "For LN-1 alone", "For LN-2 alone"],
])("finds a real change when each receipt now points at the other's loan: %s %s %s", (prefix, field, ...values) => {
  const rows = receipts(field, ...values);
  const diagnosis = compare(
    { loans: loans(prefix, "Kim", "Emma"), receipts: rows },
    { loans: loans(prefix, "Emma", "Kim"), receipts: rows },
  );
  expect(diagnosis?.state).toBe("different");
});

it("reports by row, where a positional diff would report every later row", () => {
  const readers = ["a", "b", "c"].map((email) => ({ email, fines: 0 }));
  const golden = { readers: [...readers.slice(0, 2), { email: "c", fines: 2 }], loans: loans("LN-", "Emma") };
  const findings = compare({ readers: [readers[1] ?? {}, { email: "c", fines: 3 }] }, golden, { readers })?.findings;
  expect(findings?.map(({ kind, table, field }) => `${kind} ${table} ${field}`).sort()).toEqual([
    "extra readers null",
    "missing loans null",
    "wrong readers fines",
  ]);
});

it("leaves out what the hash leaves out, and tells another order from other ids", () => {
  const readers = [{ email: "a" }, { email: "b" }];
  const result = { loans: [{ id: "1", note: "x", shelves: [2, 1], extra: 1 }], readers: readers.toReversed() };
  expect(compare(result, { loans: [{ id: "1", note: "y", shelves: [1, 2] }], readers })?.state).toBe("order_only");
});

it("never takes a natural key for a generated one", () => {
  expect(compare({ readers: [{ email: "a" }] }, { readers: [{ email: "b" }] })?.state).toBe("different");
});

it("says nothing of a server that reports its effects in another form", () => {
  expect(compareStates({ server: "bank", text: '{"balance": NaN}', tables: {} })).toBeUndefined();
});
