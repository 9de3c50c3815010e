import { expect, test } from "vitest";
import { taskDigest } from "../../../src/check/digest.js";
import { loadScenario } from "../../../src/scenario/load.js";
import { findTask, finiteUids, selectTask } from "../../../src/scenario/select-task.js";
import { bikes } from "../../scratch.js";

/** Two families with only thirty requests between them, so that chance alone would repeat a frozen one. */
function withFewRequests(test = 9, made = 'expect: "unchanged"') {
  const families = `import { defineFamily } from "afterstate";
    const family = (name, weight) => defineFamily({ name, weight, async solve() {},
      generate: ({ random }) => ({ request: name + random.int(1, 15), params: {}, ${made} }) });
    export default [family("rare", 1), family("usual", 2)];`;
  const splits = ["validation: 10, test: 20", `validation: 3, test: ${test}`];
  return loadScenario(bikes({ "generators.ts": families, "scenario.yaml": [splits] }));
}

const digest = (task) => taskDigest(task, task.expectation);

test("no training seed repeats a frozen request, however few requests there are", async () => {
  const scenario = await withFewRequests();
  const frozen = finiteUids(scenario).map((uid) => scenario.catalog.get(uid).request);
  const training = new Set(Array.from({ length: 500 }, (_, seed) => selectTask([scenario], { seed }).task.request));
  expect(new Set(frozen).size).toBe(13);
  expect(frozen.filter((request) => training.has(request))).toEqual([]);
  expect(training.size).toBe(30 - 12);
});

test("a frozen split has each family in proportion to its weight", async () => {
  const scenario = await withFewRequests();
  const tasks = finiteUids(scenario).map((uid) => scenario.catalog.get(uid));
  expect(tasks.filter(({ split, family }) => split === "test" && family === "rare")).toHaveLength(3);
});

test("a family with too few distinct requests for its splits fails in the task stage, and the error says what to do", async () => {
  const scenario = await withFewRequests(60);
  expect(() => findTask([scenario], "bikes:test-000")).toThrow(
    expect.objectContaining({ stage: "task", message: expect.stringMatching(/Vary the request/) }),
  );
});

test.each([
  ['expect: "unchanged", max_turns: 3', /Did you mean "maxTurns"/],
  ['expect: "unchanged", maxTurns: 0', /maxTurns/],
  ['expect: "unchanged", tags: "one"', /tags/],
  ["expect: { created: { rentals: [{ days: NaN }] } }", /expect.created.rentals\[0\].days.*NaN/],
  ["expect: { created: { rentals: [{ days: new Date(0) }] } }", /expect.created.rentals\[0\].days/],
  ["", /expects nothing/],
])("a generated task with {%s} is refused", async (made, words) => {
  const scenario = await withFewRequests(1, made);
  expect(() => scenario.catalog.get("bikes:test-000")).toThrow(words);
});

test("a seed gives the same task whatever was generated before, and a different one in a new version", async () => {
  const [first, second] = [await loadScenario("templates/scenario"), await loadScenario("templates/scenario")];
  const next = await loadScenario(bikes({ "scenario.yaml": [["version: 1", "version: 2"]] }));
  const at = (scenario, seed) => selectTask([scenario], { seed }).task;
  at(second, 8);
  expect(digest(at(first, 7))).toBe(digest(at(second, 7)));
  expect(digest(at(first, 7))).not.toBe(digest(at(next, 7)));
  expect(at(first, Number.MAX_SAFE_INTEGER).uid).toBe("bikes:train-9007199254740991");
});

test("tasks are chosen by UID, index or seed, and the error for a wrong choice lists the valid ones", async () => {
  const scenarios = [await loadScenario("templates/scenario")];
  const uid = (choice) => selectTask(scenarios, choice).task.uid;
  expect(uid({})).toBe("bikes:train-0");
  expect(uid({ split: "test", index: 0, seed: 5 })).toBe("bikes:weekend");
  expect(uid({ split: "validation", seed: 13 })).toBe("bikes:validation-003");
  expect(() => uid({ split: "test", index: 21 })).toThrow("indexes 0 to 20");
  expect(() => uid({ split: "dev" })).toThrow("It has: train, validation, test");
  expect(() => uid({ uid: "bikes:weekand" })).toThrow("Nearest: bikes:weekend");
  expect(() => uid({ uid: "bikes:train-07" })).toThrow("There is no task");
});
