import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../src/cli/config.js";
import { shadowsBenchmark } from "../../src/cli/scenario-names.js";
import { packagePath } from "../../src/package/index.js";
import { scratchFolder, writeFolder } from "../scratch.js";
import { afterstateIn } from "./run-cli.js";

test("a scenario folder wins over tau2, and thinkingbox over a folder", () => {
  const config = "scenarios: [tau2, thinkingbox]";
  const both = writeFolder({ "tau2/scenario.yaml": "", "thinkingbox/scenario.yaml": "", "config.yaml": config });
  expect(["tau2", "thinkingbox"].map((name) => shadowsBenchmark(name, both))).toEqual([true, false]);
  expect(readConfig(join(both, "config.yaml")).scenarios).toEqual([join(both, "tau2"), "thinkingbox"]);

  const clone = writeFolder({ "tau2/README.md": "", "config.yaml": config });
  expect(readConfig(join(clone, "config.yaml")).scenarios).toEqual(["tau2", "thinkingbox"]);
});

test("eval runs a folder named tau2", () => {
  const folder = scratchFolder();
  cpSync(packagePath("templates", "scenario"), join(folder, "tau2"), { recursive: true });
  const { stdout } = afterstateIn(folder, "eval", "tau2", "--agent", "reference", "--limit", "1", "--json");
  expect(JSON.parse(stdout).models[0]).toMatchObject({ passed: 1 });
});

test("an unknown name is answered with the benchmarks' names too", () => {
  const { status, stderr } = afterstateIn(scratchFolder(), "eval", "tau2-bench", "--agent", "reference");
  expect([status, stderr]).toEqual([2, expect.stringContaining("The benchmarks are: thinkingbox, tau2.")]);
});
