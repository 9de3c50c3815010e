import { join } from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { recordedSettings } from "../../../src/benchmarks/settings.js";
import { tau2 } from "../../../src/benchmarks/tau2/index.js";
import { provenanceOf, RELEASE, type Tau2Setup } from "../../../src/benchmarks/tau2/provenance.js";
import { addBenchmarkOptions, benchmarkSettingsOf } from "../../../src/cli/benchmarks.js";
import { loadBenchmark } from "../../../src/index.js";
import type { ModelConfig } from "../../../src/models/index.js";
import { writeFolder } from "../../scratch.js";

const PUBLISHED: Tau2Setup = {
  data: RELEASE.data,
  framework: { version: "1.0.1", sha256: RELEASE.code, python: "3.12.0" },
  domains: ["retail", "airline"],
  retrieval: "bm25",
  max_steps: 200,
  max_errors: 10,
  enforce_protocol: false,
};

test.each<[Partial<Tau2Setup>, boolean, RegExp]>([
  [{}, true, /^$/],
  [{ data: { ...RELEASE.data, telecom: "edited" } }, true, /^$/],
  [{ domains: ["banking_knowledge"] }, true, /searched with bm25/],
  [{ data: { ...RELEASE.data, retail: "edited" } }, false, /data of retail is not/],
  [{ data: { ...RELEASE.data, user_simulator: "edited" } }, false, /data of user_simulator is not/],
  [{ domains: ["a_domain_with_no_folder"] }, false, /a_domain_with_no_folder is not/],
  [{ framework: { ...PUBLISHED.framework, sha256: "edited" } }, false, /installed package/],
  [{ max_steps: 100 }, false, /limit of steps is 100/],
  [{ max_errors: 3 }, false, /limit of errors is 3/],
  [{ enforce_protocol: true }, false, /Text with calls/],
])("with %j, canonical is %s", (change, canonical, notice) => {
  const found = provenanceOf({ ...PUBLISHED, ...change });
  expect([found.canonical, found.notices.join(" ")]).toEqual([canonical, expect.stringMatching(notice)]);
});

test("a flag wins over its variable, and that over the config file, whose paths are relative to it", async () => {
  const section = { data: "clone", python: "python3.12", max_steps: 30, max_errors: 3, retrieval: "full_kb" };
  const folder = writeFolder({ "config.yaml": { tau2: section } });
  for (const name of ["TAU2_DATA", "TAU2_PYTHON", "TAU2_DOMAINS", "TAU2_MAX_ERRORS"]) vi.stubEnv(name, "");
  vi.stubEnv("TAU2_MAX_STEPS", "40");
  vi.stubEnv("TAU2_RETRIEVAL", "bm25");
  vi.stubEnv("TAU2_ENFORCE_PROTOCOL", "false");
  const command = addBenchmarkOptions(new Command()).action(() => {});
  await command.parseAsync(["--tau2-retrieval", "bm25_grep"], { from: "user" });
  expect(await benchmarkSettingsOf(tau2, { ...command.opts(), config: join(folder, "config.yaml") })).toEqual({
    ...section,
    data: join(folder, "clone"),
    max_steps: 40,
    retrieval: "bm25_grep",
  });
});

test("a run gives regrade its domains and rules, and never a program to start", () => {
  const { data: _, framework: __, ...rules } = PUBLISHED;
  expect(recordedSettings(tau2, { ...PUBLISHED, python: "./theirs" })).toEqual(rules);
});

test.each<[ModelConfig, number | undefined]>([
  [{ model: "openai/gpt-4.1" }, 0],
  [{ model: "openai/gpt-4.1", temperature: 0.7 }, 0.7],
  [{ model: "anthropic/claude-sonnet-4-5", reasoning_effort: "low" }, undefined],
  [{ model: "openai/gpt-5.2" }, undefined],
  [{ model: "azure/ours", priced_as: "o3" }, undefined],
])("%j is sent the temperature %s", (entry, temperature) => {
  expect(tau2.withModelDefaults?.(entry).temperature).toBe(temperature);
});

test("loadBenchmark refuses an unknown name, an unknown setting and a missing folder", async () => {
  await expect(loadBenchmark("tau3", {})).rejects.toThrow(/There are: thinkingbox, tau2/);
  await expect(loadBenchmark("tau2", { data: ".", max_step: 3 })).rejects.toThrow(/max_steps/);
  await expect(loadBenchmark("tau2", { data: "nowhere" })).rejects.toMatchObject({ code: "no_tau2_data" });
});
