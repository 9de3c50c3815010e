// junitparser reads through expat, which refuses anything that is not well-formed XML 1.0.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { afterstate } from "../../cli/run-cli.js";
import { writeSyntheticRun } from "../../runs/synthetic-run.js";
import { scratchFolder } from "../../scratch.js";

const READ = `
import json, sys
from junitparser import JUnitXml
def totals(node): return [node.tests, node.failures, node.errors, node.skipped]
def case(one):
    results = [{"is": type(each).__name__, "type": each.type, "message": each.message, "text": each.text} for each in one.result]
    return {"name": one.name, "classname": one.classname, "time": one.time, "results": results, "err": one.system_err}
xml = JUnitXml.fromfile(sys.argv[1])
written = [totals(xml), *map(totals, xml)]
xml.update_statistics()
suites = [{"name": suite.name, "cases": list(map(case, suite))} for suite in xml]
print(json.dumps({"written": written, "counted": [totals(xml), *map(totals, xml)], "suites": suites}))`;

async function junit(...dirs: string[]) {
  const file = join(scratchFolder(), "junit.xml");
  const { status } = await afterstate("report", ...dirs, "--junit", file);
  const read = JSON.parse(execFileSync("python3", ["-c", READ, file], { encoding: "utf8" }));
  expect(read.written).toEqual(read.counted);
  return { status, bytes: statSync(file).size, ...read };
}

test("each task is a case, with errors apart from failures", async () => {
  const tasks = { "s:pass": "PP", "s:flaky": "PW", "s:error": "PE", "s:both": "CJ", "s:left": "P-", "s:stopped": "II" };
  const { status, counted, suites } = await junit(await writeSyntheticRun({ results: { m: tasks } }));
  expect([status, counted[0]]).toEqual([1, [6, 2, 1, 2]]);
  expect(suites[0].cases).toMatchObject([
    { classname: "m", name: "s:pass", time: 2.4, results: [] },
    {
      results: [
        { is: "Failure", message: "1 of 2 trials failed. wrong: created refunds R-1: amount is 45, expected 40" },
      ],
    },
    { results: [{ is: "Error", type: "provider", message: expect.stringContaining("HTTP 503") }] },
    {
      results: [{ is: "Failure", text: expect.stringContaining("consent") }],
      err: expect.stringMatching(/judge +HTTP 503/),
    },
    { results: [{ is: "Skipped", message: "Not run: 1 of 2 trials" }] },
    { results: [{ is: "Skipped", message: "Not run: 2 of 2 trials" }] },
  ]);
});

test("an error that a retry mended is a pass, and one agent in two runs has two names", async () => {
  const edit = (trial) => [{ ...trial, verdict: "system_error", stage: "provider" }, trial];
  const [a, b] = [
    await writeSyntheticRun({ results: { m: { "s:a": "P" } }, edit }),
    await writeSyntheticRun({ results: { m: { "s:a": "M" } } }),
  ];
  const { status, counted, suites } = await junit(a, b);
  expect([status, counted]).toEqual([
    0,
    [
      [2, 1, 0, 0],
      [1, 0, 0, 0],
      [1, 1, 0, 0],
    ],
  ]);
  expect(suites.map(({ cases }) => cases[0].classname)).toEqual([`m in ${a}`, `m in ${b}`]);
});

test("markup stays text, and no control character reaches the parser", async () => {
  const markup = `</failure><testcase name="x"/>]]><!-- &amp; &nope; '" <?xml?> é 😀`;
  const controls = `${String.fromCharCode(...Array(32).keys())}\x7f\x85\x9b0m\ufffe\uffff\ud800 \udc00\u202e`;
  const sly = `${markup} ${controls} end`;
  const dir = await writeSyntheticRun({
    results: { [sly]: { [`s:${sly}`]: "C", "s:value": "W", "s:error": "E" } },
    edit: (trial) => ({
      ...trial,
      error: trial.error && sly,
      findings: trial.findings.map((each) => ({ ...each, reason: sly, actual: sly })),
    }),
  });
  const { counted, suites } = await junit(dir);
  expect(counted[0]).toEqual([3, 2, 1, 0]);
  const [conduct, value, error] = suites[0].cases;
  const texts = [conduct, error].flatMap(({ results: [{ message, text }] }) => [message, text]);
  for (const text of [suites[0].name, conduct.name, ...texts]) {
    expect(text).toContain(markup);
    expect(text).toMatch(/ end$/);
    expect(text).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  }
  expect(value.results[0].text).toContain(JSON.stringify(markup).slice(0, -1));
});

test("a case stays small however many trials fail, and wherever a cut falls", async () => {
  const dir = await writeSyntheticRun({
    results: { m: { "s:a": "C".repeat(50) } },
    edit: (trial) => ({
      ...trial,
      findings: [{ ...trial.findings[0], reason: "x".repeat(trial.repetition) + "😀".repeat(20_000) }],
    }),
  });
  const { bytes, suites } = await junit(dir);
  expect(bytes).toBeLessThan(50_000);
  expect(suites[0].cases[0].results[0].text).toMatch(/And 45 more trials\.$/);
});
