import { expect, test } from "vitest";
import { argumentCheck, checkArgumentsAsync } from "../../../src/backends/arguments/check.js";

const check = (schema, value, $schema) => argumentCheck({ $schema, properties: { a: schema } })({ a: value });
const pair = [{ type: "string" }, { type: "number" }];

test.each([
  ["http://json-schema.org/draft-04/schema#", { minimum: 1, exclusiveMinimum: true }, 2, 1],
  ["http://json-schema.org/draft-04/schema#", { maximum: 1, exclusiveMaximum: false }, 1, 2],
  ["http://json-schema.org/draft-06/schema#", { const: 1 }, 1, "1"],
  ["http://json-schema.org/draft-07/schema#", { items: pair }, ["a", 1], [1, 1]],
  ["https://json-schema.org/draft/2019-09/schema", { dependentRequired: { x: ["y"] } }, { x: 1, y: 1 }, { x: 1 }],
  ["https://json-schema.org/draft/2020-12/schema", { prefixItems: pair }, ["a", 1], [1, 1]],
  [undefined, { prefixItems: pair }, ["a", 1], [1, 1]],
  [undefined, { items: pair }, ["a", 1], [1, 1]],
  [undefined, { type: "string", nullable: true, format: "made-up", "x-order": 1 }, null, 1],
  [undefined, { pattern: "^a\\-b$" }, "a-b", "ab"],
  [undefined, { type: "boolean" }, true, "true"],
])("under %s, %j takes %j and refuses %j", (draft, schema, good, bad) => {
  expect(check(schema, good, draft)).toBeUndefined();
  expect(check(schema, bad, draft)).toMatch(/^a[.:]/);
});

test("a check does not add defaults to the arguments", () => {
  const args = { extra: 1 };
  expect(argumentCheck({ properties: { a: { default: 1 } } })(args)).toBeUndefined();
  expect(args).toEqual({ extra: 1 });
});

test("equal schemas share a check, and different ones with one $id don't", () => {
  const requiring = (name) => argumentCheck({ $id: "urn:desk:tool", required: [name] });
  expect(requiring("a")).toBe(requiring("a"));
  expect(requiring("a")({ b: 1 })).toContain("'a'");
  expect(requiring("b")({ b: 1 })).toBeUndefined();
});

test("text that makes a pattern backtrack is refused, and does not stall the process", () => {
  expect(check({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`)).toContain("too complex");
});

test("a long list of unique objects is accepted, and a repeat in any key order is found", () => {
  const items = Array.from({ length: 20_000 }, (_, id) => ({ id, kind: "a" }));
  expect(check({ uniqueItems: true }, items)).toBeUndefined();
  expect(check({ uniqueItems: true }, [...items, { kind: "a", id: 7 }])).toBe("a: must NOT have duplicate items");
  expect(check({ uniqueItems: true }, [1, "1", [1]])).toBeUndefined();
  expect(check({ uniqueItems: false }, [1, 1])).toBeUndefined();
});

test("a slow check is finished in another thread, while timers run in this one", async () => {
  let ticks = 0;
  const ticking = setInterval(() => ticks++, 1);
  const checkAsync = (pattern, a, deadlineMs) =>
    checkArgumentsAsync({ properties: { a: { pattern } } }, { a }, deadlineMs);
  expect(await checkAsync("^(a+)+$", `${"a".repeat(60)}!`, 100)).toContain("too complex");
  expect(ticks).toBeGreaterThan(5);
  clearInterval(ticking);
  // Slow, but valid by its second branch.
  expect(await checkAsync("^(a+)+$|!$", `${"a".repeat(23)}!`, 50_000)).toBeUndefined();
});
