import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MESSAGE_PATTERNS } from "../../../src/models/http/classify.js";
import { packagePath } from "../../../src/package/index.js";

/** The text and flags of the pattern that `is_overflow` searches with. Comments between its raw strings are skipped. */
function pythonOverflowPattern(): { source: string; flags: string } {
  const file = readFileSync(packagePath("clients/python/src/afterstate/endpoints.py"), "utf8");
  const code = file.replace(/("[^"\n]*")|#.*/g, (_match, string = "") => string);
  const [, strings = "", flags = ""] =
    /^\w*OVERFLOW\w*(?::[^=]+)? *= re\.compile\(((?:\s*r"[^"\n]*")+),\s*([^)]*?),?\s*\)/m.exec(code) ?? [];
  return { source: [...strings.matchAll(/r"([^"]*)"/g)].map(([, part]) => part).join(""), flags };
}

test("the Python package recognises a context overflow by the same pattern as the evaluator", () => {
  const pattern = new Map(MESSAGE_PATTERNS).get("context_overflow") ?? expect.unreachable();
  // Python's groups capture. It also lacks "has been", because it has no earlier rule to keep llama.cpp's
  // "Context size has been exceeded", which is an outage, from matching.
  const source = pattern.source.replaceAll("(?:", "(").replace("(has been |is |was )", "(is |was )");
  expect(pattern.flags).toBe("i");
  expect(pythonOverflowPattern()).toEqual({ source, flags: "re.IGNORECASE" });
});
