import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, test } from "vitest";
import { BENCHMARKS } from "../../src/benchmarks/index.js";
import { packagePath } from "../../src/package/index.js";

test("no source file outside src/benchmarks names a benchmark", () => {
  const source = packagePath("src");
  const named = /thinking.?box|\btb[ _]|\btau.?(2|bench)|τ/i;
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => /\.(tsx?|css)$/.test(file));
  const outside = files.filter((file) => !file.startsWith(`benchmarks${sep}`));
  expect(BENCHMARKS.filter(({ name }) => !named.test(name))).toEqual([]);
  expect(outside).toContain(join("cli", "main.ts"));
  expect(outside.filter((file) => named.test(readFileSync(join(source, file), "utf8")))).toEqual([]);
});
