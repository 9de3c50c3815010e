import { expect, test } from "vitest";
import { percentagePoints } from "../../../src/cli/arguments.js";
import { compare } from "../../../src/cli/reading/compare.js";
import { afterstate } from "../../cli/run-cli.js";
import { captured } from "../../eval/desk.js";
import { writeSyntheticRun } from "../../runs/synthetic-run.js";

/** A run of one model, from each task's outcomes with spaces between the tasks. */
const run = (outcomes: string) =>
  writeSyntheticRun({
    results: { m: Object.fromEntries(outcomes.split(" ").map((each, at) => [`shop:${at}`, each])) },
  });

const times = (count: number, outcome: string) => Array(count).fill(outcome).join(" ");
const REGRESSION = { failOnRegression: true };

test.each([
  ["no change", "PP PW WW", "PP PW WW", REGRESSION, []],
  ["a gain", times(20, "W"), times(20, "P"), { ...REGRESSION, maxDrop: 0 }, []],
  ["a task that fell from always to never", "PP PP PP", "PP WW PP", REGRESSION, ["broken_tasks"]],
  ["the same, though another task gained as much", "PP WW", "WW PP", REGRESSION, ["broken_tasks"]],
  ["the same, with one trial in B", "PP PP", "P W", REGRESSION, ["broken_tasks"]],
  ["a task that passed its only trial", "P P P", "P W P", REGRESSION, []],
  ["a task that was flaky before", "PW PP", "WW PP", REGRESSION, []],
  ["a task that is flaky now", "PP PP", "PW PP", REGRESSION, []],
  ["a drop that the interval shows", times(20, "P"), times(20, "W"), REGRESSION, ["worse"]],
  ["a drop of just the threshold", times(10, "P"), `W W W ${times(7, "P")}`, { maxDrop: 30 }, []],
  ["a drop past the threshold", times(10, "P"), `W W W ${times(7, "P")}`, { maxDrop: 29.9 }, ["max_drop"]],
  ["any drop, with a threshold of 0", "PP PP", "PW PP", { maxDrop: 0 }, ["max_drop"]],
  ["a broken task under a threshold alone", "PP PP", "PP WW", { maxDrop: 50 }, []],
  ["errors, which are no regression and no pass", "PP PP", "PP EE", REGRESSION, ["incomplete"]],
  ["no scores at all", "PP PP", "EE EE", { maxDrop: 100 }, ["nothing_paired"]],
])("the gate fails by exactly the expected rules on %s", async (_, before, after, flags, rules) => {
  const [a, b] = [await run(before), await run(after)];
  const { status, stdout, stderr } = await captured(() => compare(a, b, { ...flags, json: true }));
  const { gate } = JSON.parse(stdout);
  expect(gate.failures.map(({ rule }) => rule)).toEqual(rules);
  expect([status, gate.passed]).toEqual(rules.length ? [1, false] : [0, true]);
  for (const { message } of gate.failures) expect(stderr).toContain(message);
});

test("complete runs that share no task can't pass a gate", async () => {
  const [a, b] = [await run("P"), await writeSyntheticRun({ results: { m: { "shop:other": "P" } } })];
  const { status, stdout } = await captured(() => compare(a, b, { ...REGRESSION, allowDifferentTasks: true }));
  expect([status, stdout]).toEqual([1, expect.stringContaining("No task of m has a score on both sides.")]);
});

test("the command names the broken task first, and without a gate the same runs exit with 0", async () => {
  const [a, b] = [await run("PP PP"), await run("PP WW")];
  const { status, stdout } = await afterstate("compare", a, b, "--fail-on-regression", "--max-drop", "10");
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^Gate: failed\n.*never passes 1 task that always passed in A: shop:1\.\n.* 50 points below A's.* 10\.\n/,
  );
  const plain = await captured(() => compare(a, b, { json: true }));
  expect([plain.status, JSON.parse(plain.stdout).gate]).toEqual([0, null]);
});

test.each(["-1", "101", "5%", "five", ""])("--max-drop refuses %j", (text) => {
  expect(() => percentagePoints(text)).toThrow("percentage points from 0 to 100");
});

test("a change of model can't pass on the scores of a script that both runs have", async () => {
  const idle = { "shop:a": "MM" };
  const a = await writeSyntheticRun({ results: { old: { "shop:a": "PP" }, idle } });
  const b = await writeSyntheticRun({ results: { new: { "shop:a": "WW" }, idle } });
  const failures = async (flags) =>
    JSON.parse((await captured(() => compare(a, b, { ...REGRESSION, ...flags, json: true }))).stdout).gate.failures;
  expect(await failures({})).toMatchObject([{ rule: "unpaired_agent", model: "old" }]);
  expect(await failures({ modelA: "old", modelB: "new" })).toMatchObject([{ rule: "broken_tasks", model: "new" }]);
  expect(await failures({ modelA: "idle" })).toEqual([]);
});

test("a gate that passes says when A had too few trials to tell", async () => {
  const [a, b] = [await run("P P"), await run("P W")];
  const { status, stdout } = await captured(() => compare(a, b, REGRESSION));
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^Gate: passed\n.*1 task got worse.*--repeat 2/)]);
});
