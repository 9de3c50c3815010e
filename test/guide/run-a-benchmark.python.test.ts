// The stand-ins take the place of the two benchmarks, at the paths where the guide expects their installations.
import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as tau2 from "../benchmarks/tau2/small-domains.js";
import * as thinkingbox from "../benchmarks/thinkingbox/desk.js";
import { typesenseStandIn } from "../benchmarks/thinkingbox/typesense-stand-in.js";
import { type MockReply, type MockRequest, mockEndpoint } from "../models/mock-endpoint.js";
import { edit, scratchFolder } from "../scratch.js";
import { followGuide, jsonLines } from "./follow-guide.js";

function installStandIns(home: string): void {
  const pythons = { thinkingbox: thinkingbox.PYTHONPATH, "tau2-bench": tau2.PYTHONPATH };
  for (const [folder, path] of Object.entries(pythons)) {
    const python = `${folder}/.venv/bin/python`;
    edit(home, { [python]: `#!/bin/sh\nPYTHONPATH="${path}" exec python3 "$@"\n` });
    chmodSync(join(home, python), 0o755);
  }
  symlinkSync(thinkingbox.DATA, join(home, "thinkingbox-data"));
  symlinkSync(tau2.DATA, join(home, "tau2-bench/data"));
  // The stand-in's other tasks break on purpose.
  edit(home, { "tasks.yaml": "[desk.py:test_two_books, desk.py:test_polite_refusal]" });
}

/** The agent refuses everything, the user of tau2-bench leaves at that, and both judges are content. */
function scripted({ body: { model, messages } }: MockRequest): MockReply {
  if (model === "gpt-4.1-mini") return "Sorry, no. <DONE>";
  const prompt = JSON.stringify(messages);
  if (prompt.includes("refuse politely")) return "Yes";
  if (prompt.includes("The agent says that")) return '{"results": []}';
  return prompt.includes("Sorry, no.") ? "###STOP###" : "A locker, please.";
}

test("the guide leads from an installation to a full run and its export, for both benchmarks", {
  timeout: 300_000,
}, async () => {
  const cwd = scratchFolder();
  installStandIns(cwd);
  const [models, typesense] = await Promise.all([mockEndpoint(scripted), typesenseStandIn()]);
  onTestFinished(() => models.close());
  onTestFinished(() => typesense.close());

  const outputOf = await followGuide("docs/run-a-benchmark.md", {
    cwd,
    env: { OPENAI_BASE_URL: models.url, AFTERSTATE_TEST_LIST: join(cwd, "tasks.yaml") },
    swaps: { "TAU2_DOMAINS=retail": "TAU2_DOMAINS=lockers", "http://127.0.0.1:8108": typesense.url },
  });

  expect(outputOf("show runs/thinkingbox-small")).toMatch(/Verdict: fail\n +missing /);
  expect(outputOf("show runs/tau2-small")).toMatch(/Verdict: fail\n/);

  expect(outputOf("--out runs/thinkingbox-small")).toContain("embedded ranking");
  expect(outputOf("--repeat 20")).not.toContain("embedded ranking");
  expect(outputOf("--repeat 20")).toContain("Not a canonical ThinkingBox-Bench run: the data differs");
  expect(outputOf("--repeat 4")).toMatch(/By domain\n.*pass\^4/);

  const passed = jsonLines(cwd, "thinkingbox.jsonl").map(({ test_result }) => test_result.result);
  expect(passed.sort()).toEqual([...Array(20).fill(false), ...Array(20).fill(true)]);
  expect(JSON.parse(readFileSync(join(cwd, "tau2.json"), "utf8")).simulations).toHaveLength(5 * 4);
});
