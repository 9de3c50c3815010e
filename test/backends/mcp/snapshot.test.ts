import { expect, test } from "vitest";
import { toolResult } from "../../../src/backends/mcp/client/tool-result.js";
import { snapshotTables } from "../../../src/backends/mcp/snapshot.js";

const read = (call, text, structuredContent) =>
  snapshotTables(
    { tool: "dump", ...call },
    toolResult({ result: { content: [{ type: "text", text }], structuredContent } }),
  );
const rows = [{ id: 1 }];

test.each([
  ["JSON text", {}, JSON.stringify({ notes: rows }), undefined],
  ["structured content", {}, "One note.", { notes: rows }],
  ["one table's rows", { table: "notes" }, JSON.stringify(rows), undefined],
  ["a field", { table: "notes", field: "data.items" }, "", { data: { items: rows }, total: 1 }],
  ["a list that Python wrapped", { table: "notes" }, "", { result: rows }],
  ["JSON text that Python wrapped", {}, "", { result: JSON.stringify({ notes: rows }) }],
])("tables are read from %s", (_, call, text, structured) => {
  expect(read(call, text, structured)).toEqual({ notes: rows });
});

test("what is not a list of rows is still compared", () => {
  expect(read({}, '{"tags":["a"],"settings":{"on":true},"count":0,"none":null}')).toEqual({
    tags: [{ value: "a" }],
    settings: [{ on: true }],
    count: [{ value: 0 }],
    none: [],
  });
});

test("an unreadable snapshot says how to read it", () => {
  expect(() => read({}, "Done")).toThrow(/is not JSON.* It returned: Done$/);
  expect(() => read({}, "[{'id': 1}]")).toThrow(/json.dumps.*: \[\{'id': 1\}\]$/);
  expect(() => read({}, '{"a": [NaN]}')).toThrow("JSON has no NaN");
  expect(() => read({}, '{"id":1}\n{"id":2}')).toThrow("several values");
  expect(() => read({}, "")).toThrow("is empty");
  expect(() => read({}, `Rows: ${"x".repeat(500)}`)).toThrow(/Rows: …$/);
  expect(() => read({}, "[7]")).toThrow(/returned \[7\].* name it with `table`/);
  expect(() => read({ field: "data.item" }, '{"data":{"items":[]}}')).toThrow('Did you mean "items"?');
  expect(() => read({ field: "items" }, "{}")).toThrow('no field "items"');
});
