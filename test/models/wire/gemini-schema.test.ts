import { expect, test } from "vitest";
import { geminiSchema } from "../../../src/models/wire/gemini-schema.js";
import { connect, RENT } from "../harness.js";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const sent = (schema) => JSON.parse(JSON.stringify(geminiSchema(schema)));

test.each([
  [
    { type: "integer", enum: [1, 2] },
    { type: "integer", description: "(enum: [1,2])" },
  ],
  [
    { type: "number", exclusiveMinimum: 0, maximum: 9 },
    { type: "number", maximum: 9, description: "(exclusiveMinimum: 0)" },
  ],
  [
    { type: "string", description: "A code.", examples: ["A1"] },
    { type: "string", description: 'A code. (examples: ["A1"])' },
  ],
  [
    { type: ["string", "null"], enum: ["a", null] },
    { type: "string", nullable: true, enum: ["a"] },
  ],
  [
    { type: ["string", "array"], items: { type: "integer" } },
    { anyOf: [{ type: "string" }, { type: "array", items: { type: "integer" } }] },
  ],
  [
    { anyOf: [{ type: "integer" }, { type: "null" }], default: null },
    { type: "integer", nullable: true, default: null },
  ],
  [{ oneOf: [{ const: "a" }, { type: "boolean" }] }, { anyOf: [{ type: "string", enum: ["a"] }, { type: "boolean" }] }],
  [
    { type: "string", format: "email" },
    { type: "string", description: '(format: "email")' },
  ],
  [
    { allOf: [object({ a: { type: "string" } }, { required: ["a"] }), object({ b: { type: "string" } })] },
    object({ a: { type: "string" }, b: { type: "string" } }, { required: ["a"] }),
  ],
])("%j becomes %j", (given, wanted) => {
  // A field may be named like a keyword.
  const schema = object({ examples: given }, { $schema: "x", additionalProperties: false, required: ["examples"] });
  expect(sent(schema)).toEqual(object({ examples: wanted }, { required: ["examples"] }));
});

test("references are written out, and one to itself ends", () => {
  const node = object({ next: { $ref: "#/$defs/node" } });
  expect(sent(object({ head: { $ref: "#/$defs/node", description: "First." } }, { $defs: { node } }))).toEqual(
    object({ head: object({ next: { type: "object" } }, { description: "First." }) }),
  );
});

test.each([
  ["gemini/m", false],
  ["openrouter/google/gemini-3", false],
  ["openai/m", true],
])("%s is sent exclusiveMinimum: %s", async (model, kept) => {
  const { ask, requests } = await connect(["Hi."], { model });
  await ask({ tools: [{ ...RENT, inputSchema: object({ days: { type: "integer", exclusiveMinimum: 0 } }) }] });
  expect("exclusiveMinimum" in requests[0].body.tools[0].function.parameters.properties.days).toBe(kept);
});
