import { expect, test } from "vitest";
import { z } from "zod";
import { randomValue } from "../../../src/check/tools/random-arguments.js";
import { ValuePool } from "../../../src/check/tools/value-pool.js";
import { defineTool } from "../../../src/scenario/define/tool.js";
import { Random, WHOLE_ROW } from "../../../src/world/index.js";

function draws(input, pool = new ValuePool()) {
  const { inputSchema: root } = defineTool({ name: "t", description: "t", input, run: () => {} });
  const random = new Random("arguments");
  return Array.from({ length: 300 }, () => randomValue(root, "", { random, pools: [pool], root }));
}

test("arguments fit bounds, formats, unions and nesting", () => {
  const tree = z.object({
    get children() {
      return z.array(tree).max(1).optional();
    },
  });
  const input = z.object({
    count: z.int().positive().max(5),
    rate: z.number().gt(0).lt(1),
    code: z.string().min(3).max(4),
    day: z.iso.date(),
    at: z.iso.datetime().nullable(),
    email: z.email().optional(),
    pair: z.tuple([z.boolean(), z.literal("x")]),
    lines: z.array(z.discriminatedUnion("is", [z.object({ is: z.literal(1) }), z.object({ is: z.literal(2) })])).min(1),
    extras: z.record(z.string(), z.enum(["a", "b"])),
    tree,
  });
  const all = draws(input);
  expect(all.filter((args) => input.safeParse(args).success).length).toBeGreaterThan(280);
  expect(new Set(all.map((args) => "email" in args)).size).toBe(2);
  expect(all.map(({ count }) => count)).toEqual(expect.arrayContaining([1, 5]));
});

test.each([
  ["policy_id", "policies"],
  ["from_account_id", "accounts"],
  ["deviceIds", "devices"],
  ["address_id", "addresses"],
  ["order_number", "orders"],
])("%s is mostly a real key of %s, and sometimes not", (argument, table) => {
  const pool = new ValuePool();
  pool.addRow(table, { ...WHOLE_ROW, key: ["id"] }, { id: "REAL" });
  for (let n = 0; n < 50; n++) pool.addRow("others", { ...WHOLE_ROW, key: ["id"] }, { id: `O-${n}` });
  const real = draws(z.object({ [argument]: z.string() }), pool).filter((args) => args[argument] === "REAL");
  expect(real.length).toBeGreaterThan(200);
  expect(real.length).toBeLessThan(280);
});
