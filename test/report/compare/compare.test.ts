import { expect, test } from "vitest";
import { compareRuns } from "../../../src/report/compare/compare.js";
import { RunResults } from "../../../src/report/run-results.js";
import { describeDifference } from "../../../src/runs/index.js";
import { writeSyntheticRun } from "../../runs/synthetic-run.js";

const read = async (run) => RunResults.read(await writeSyntheticRun(run));
const tasks = (...outcomes) => Object.fromEntries(outcomes.map((outcome, at) => [`shop:${at}`, outcome]));
const sides = ({ comparisons }) => comparisons.map(({ a, b }) => a.model + b.model);

test("two runs are paired by task, with the tasks that flipped and every difference in set-up", async () => {
  const model = (id, temperature) => ({ models: [{ id, kind: "model", settings: { temperature } }] });
  const a = await read({ results: { a: tasks("PP", "WW", "PW", "PP", "PP") }, plan: model("a", 0) });
  const b = await read({
    results: { b: tasks("PP", "PP", "PP", "PW", "EE") },
    plan: { ...model("b", 1), faults: { rate: 0.5 } },
  });
  const { comparisons, differences, complete } = compareRuns(a, b);
  expect(comparisons).toMatchObject([
    {
      paired_tasks: 4,
      unpaired_tasks: 1,
      pass_at_1: { a: 0.625, b: 0.875, difference: 0.25, better: null },
      never_failed: { a: 0.5, b: 0.75 },
      improved: [{ task_uid: "shop:1" }, { task_uid: "shop:2" }],
      regressed: [{ task_uid: "shop:3", difference: -0.5 }],
    },
  ]);
  expect(comparisons[0].model_differences.map(describeDifference)).toEqual(["settings.temperature: 0 → 1"]);
  expect(differences.map(({ path }) => path.join("."))).toEqual(["models.a", "models.b", "faults"]);
  expect(complete).toBe(false);
});

test.each([
  [{ results: { m: tasks("P", "P") }, scenario: { hash: "other" } }, "the content of scenario shop differs", 2],
  [{ results: { m: tasks("P") } }, "the task lists differ (2 and 1 tasks, 1 shared)", 1],
])("runs of different tasks are compared only when that is allowed: %#", async (other, cause, paired) => {
  const [a, b] = [await read({ results: { m: tasks("P", "W") } }), await read(other)];
  expect(() => compareRuns(a, b)).toThrow(cause);
  const { comparisons, notices } = compareRuns(a, b, { allowDifferentTasks: true });
  expect(comparisons[0].paired_tasks).toBe(paired);
  expect(notices).toEqual([expect.stringContaining(cause)]);
});

test("never failing isn't compared across different numbers of trials", async () => {
  const [a, b] = [await read({ results: { m: tasks("P") } }), await read({ results: { m: tasks("PPW") } })];
  expect(compareRuns(a, b).comparisons[0].never_failed).toBeNull();
});

test("models are paired where there is no doubt, and asked for where there is", async () => {
  const of = (ids) => read({ results: Object.fromEntries([...ids].map((id) => [id, tasks("P")])) });
  const [one, two, three] = [await of("x"), await of("ab"), await of("abc")];
  expect(sides(compareRuns(two, two))).toEqual(["ab"]);
  expect(sides(compareRuns(two, two, { modelA: "b" }))).toEqual(["ba"]);
  expect(sides(compareRuns(two, three))).toEqual(["aa", "bb"]);
  expect(sides(compareRuns(three, three, { modelA: "c", modelB: "a" }))).toEqual(["ca"]);
  expect(() => compareRuns(three, three)).toThrow("--model-a and --model-b: a, b, c");
  expect(() => compareRuns(one, two)).toThrow("--model-a");
  expect(() => compareRuns(one, one)).toThrow("Give two runs");
  expect(() => compareRuns(one, two, { modelB: "bb" })).toThrow('no model "bb". Did you mean "b"?');
});

test("a long value is cut to where it differs", () => {
  const [a, b] = ["30", "60"].map((days) => `${"Be kind. ".repeat(50)}Refund within ${days} days.`);
  expect(describeDifference({ path: ["prompts"], a, b })).toMatch(/^prompts: ….{20}30 days." → ….{20}60 days."$/);
});
