import { expect, test } from "vitest";
import { z } from "zod";
import { InProcessBackend, toolbox } from "../../../src/backends/index.js";
import { defineTool } from "../../../src/scenario/define/tool.js";
import { baseSnapshot, clockAt, WorldState } from "../../../src/world/index.js";

const define = (fields) =>
  defineTool({ name: "echo", description: "Echoes.", input: z.object({}), run: (input) => input, ...fields });

function call(schema, value) {
  const box = toolbox([define({ input: z.object({ value: schema }) })], clockAt("2026-01-01T00:00:00Z"));
  return new InProcessBackend(box, new WorldState(baseSnapshot({}, {})), 1000).call("echo", { value });
}

const point = z.object({ x: z.int() });
const byGetter = z.object({
  x: z.int(),
  get next() {
    return byGetter.optional();
  },
});
const byLazy = z.lazy(() => z.object({ x: z.int(), next: byLazy.optional() }));
const tagged = z.discriminatedUnion("is", [point.extend({ is: z.literal("a") }), z.object({ is: z.literal("b") })]);
const itself = (inner) => inner;

const NESTINGS = [
  ["an object", point, itself],
  ["an optional default", point.default({ x: 0 }).nullish().readonly(), itself],
  ["a refined object", point.refine(({ x }) => x > 0), itself],
  ["a list in a record", z.record(z.string(), z.array(point)), (inner) => ({ key: [inner] })],
  ["a tuple's rest", z.tuple([z.string()], point), (inner) => ["a", inner]],
  ["a union", z.union([z.string(), point]), itself],
  ["a tagged union", tagged, (inner) => ({ ...inner, is: "a" })],
  ["an intersection", point.and(z.object({ y: z.int() })), (inner) => ({ ...inner, y: 1 })],
  ["a transform", point.transform(itself), itself],
  ["a preprocessed object", z.preprocess(itself, point), itself],
  ["a catch-all", z.object({}).catchall(point), (inner) => ({ key: inner })],
  ["a shape that holds itself", byGetter, (inner) => ({ x: 1, next: { x: 1, next: inner } })],
  ["a lazy schema", byLazy, (inner) => ({ x: 1, next: { x: 1, next: inner } })],
];

test.each(NESTINGS)("inside %s, arguments are neither stripped nor coerced", (_, schema, around) => {
  expect(JSON.parse(call(schema, around({ x: 1 })).content)).toEqual({ value: around({ x: 1 }) });
  expect(call(schema, around({ x: 1, extra: true }))).toMatchObject({
    error: "invalid_args",
    content: expect.stringMatching(/extra/),
  });
  expect(call(schema, around(JSON.parse('{"x": 1, "__proto__": {"x": 2}}'))).error).toBe("invalid_args");
  expect(call(schema, around({ x: "1" })).error).toBe("invalid_args");
});

test("a loose object still accepts unknown keys", () => {
  expect(JSON.parse(call(z.looseObject({}), { extra: 1 }).content)).toEqual({ value: { extra: 1 } });
});

test("a refinement still applies to the strict schema", () => {
  expect(
    call(
      point.refine(({ x }) => x > 0, "Not positive."),
      { x: 0 },
    ).content,
  ).toContain("Not positive.");
});

test("the schema that agents see says that unknown keys are refused", () => {
  const { inputSchema } = define({ input: z.object({ at: point, day: z.iso.date().default("2026-01-01") }) });
  expect(inputSchema).toEqual({
    type: "object",
    additionalProperties: false,
    required: ["at"],
    properties: {
      at: { type: "object", additionalProperties: false, required: ["x"], properties: { x: { type: "integer" } } },
      day: { type: "string", format: "date", default: "2026-01-01" },
    },
  });
});

test.each([
  [{ name: "two words" }, /1 to 64 letters/],
  [{ description: "" }, /needs a description/],
  [{ input: z.string() }, /must be z.object/],
  [{ run: undefined }, /needs a run function/],
  [{ input: z.object({ at: z.date() }) }, /echo.*Date/],
  [{ readonly: true }, /Did you mean "readOnly"/],
])("a bad definition is refused: %#", (fields, words) => {
  expect(() => define(fields)).toThrow(words);
});

test.each([
  ["anything", z.unknown()],
  ["a map of anything", z.record(z.string(), z.any())],
  ["a loose object", z.looseObject({})],
])("1e999 is the agent's mistake where a tool takes %s", (_, schema) => {
  expect(call(schema, JSON.parse('{"a":[1e999]}'))).toMatchObject({ error: "invalid_args" });
  expect(call(schema, { a: [1] })).toEqual({ content: '{"value":{"a":[1]}}' });
});
