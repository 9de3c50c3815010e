import { expect, test } from "vitest";
import { z } from "zod";
import { parseUntrusted, schemaProblemSummary, schemaProblems } from "../../src/errors/schema-problem.js";

const schema = z.strictObject({ name: z.string(), sizes: z.array(z.number()) });

test("a small value gets all its problems, the misspelt key first", () => {
  expect(schemaProblemSummary(schema, { nmae: "x", sizes: [1, "2"] })).toBe(
    'nmae: Unknown key "nmae". Did you mean "name"? | name: Required, but missing. | sizes[1]: Invalid input: expected number, received string',
  );
});

test("a huge list of wrong items gets one problem, not one per item", () => {
  const value = { name: "x", sizes: Array(300_000).fill("") };
  expect(parseUntrusted(schema, value).error?.issues).toHaveLength(1);
  expect(schemaProblems(schema, value)).toEqual([{ path: ["sizes", 0], message: expect.stringContaining("number") }]);
});
