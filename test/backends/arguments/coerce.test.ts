import fc from "fast-check";
import { expect, test } from "vitest";
import { withDeclaredTypes, withoutNulls } from "../../../src/backends/arguments/coerce.js";
import { numberFrom } from "../../../src/world/index.js";

const object = (properties: object, ...required: string[]) => ({ type: "object", properties, required }) as never;
const TEXT = { type: "string" };

test.each([
  [TEXT, {}],
  [{ enum: ["a", "b"] }, {}],
  [{ allOf: [{ $ref: "#/$defs/text" }], default: null }, {}],
  [{ type: ["string", "null"] }, { a: null }],
  [{ anyOf: [TEXT, { type: "null" }] }, { a: null }],
  [{ type: "string", nullable: true }, { a: null }],
  [{ enum: ["a", null] }, { a: null }],
  [{}, { a: null }],
  [{ $ref: "#/properties/a" }, { a: null }],
])("null for the optional argument %j gives %j", (a, expected) => {
  expect(withoutNulls({ a: null }, { properties: { a }, $defs: { text: TEXT } })).toEqual(expected);
});

test("nulls are dropped at every depth, but not for a required argument, an unknown one or an item", () => {
  const line = object({ sku: TEXT, note: TEXT }, "sku");
  const schema = object({ lines: { type: "array", items: line }, tags: { type: "array", items: TEXT } });
  expect(withoutNulls({ lines: [{ sku: null, note: null }], tags: [null], other: null }, schema)).toEqual({
    lines: [{ sku: null }],
    tags: [null],
    other: null,
  });
});

test.each([
  [{ type: "integer" }, "2", 2],
  [{ type: "integer" }, "2.5", "2.5"],
  [{ type: "integer" }, "007", "007"],
  [{ type: "integer" }, "9007199254740993", numberFrom("9007199254740993")],
  [{ type: "number" }, "1e999", "1e999"],
  [{ type: "number" }, "-12.50", -12.5],
  [{ type: "boolean" }, "true", true],
  [{ type: "boolean" }, "False", false],
  [{ type: "boolean" }, "1", "1"],
  [{ enum: [1, 2] }, "2", 2],
  [{ type: ["string", "integer"] }, "2", "2"],
  [{}, "2", "2"],
  [{ anyOf: [{ type: "integer" }, { type: "null" }] }, "2", 2],
  [{ type: "array", items: { type: "integer" } }, '[1, "2"]', [1, 2]],
  [{ type: "array", prefixItems: [TEXT, { type: "integer" }] }, ["1", "2"], ["1", 2]],
  [{ type: "object", additionalProperties: { type: "boolean" } }, '{"x": "true"}', { x: true }],
  [{ type: "array" }, "['a']", "['a']"],
])("for %j, %j is read as %j", (a, written, expected) => {
  expect(withDeclaredTypes({ a: written }, object({ a }))).toEqual({ a: expected });
});

test("coercion never throws or mutates its input, whatever the schema and arguments", () => {
  const keyword = fc.constantFrom("type", "properties", "items", "anyOf", "allOf", "$ref", "required", "enum", "a");
  const leaf = fc.constantFrom("object", "array", "integer", "#", "#/anyOf", "2", "[]", null, false, true);
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof({ maxDepth: 4 }, leaf, fc.array(tie("json")), fc.dictionary(keyword, tie("json"))),
  }));
  const map = fc.dictionary(keyword, json) as fc.Arbitrary<never>;
  fc.assert(
    fc.property(map, map, (args, schema) => {
      const before = JSON.stringify(args);
      withoutNulls(withDeclaredTypes(args, schema), schema);
      expect(JSON.stringify(args)).toBe(before);
    }),
  );
});
