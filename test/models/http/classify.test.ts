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
  // Python has no earlier rule for llama.cpp's full cache, which is an outage, so the pattern itself must leave it out.
  expect("Context size has been exceeded").not.toMatch(pattern);
  expect("The context length has been exceeded").toMatch(pattern);
  const source = pattern.source.replaceAll("(?:", "(");
  expect(pattern.flags).toBe("i");
  expect(pythonOverflowPattern()).toEqual({ source, flags: "re.IGNORECASE" });
});
