import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkScenario } from "../../src/check/check-scenario.js";
import { compareFrozen, freeze } from "../../src/check/frozen.js";
import { loadScenario } from "../../src/scenario/index.js";
import { bikes, type Edits, edit } from "../scratch.js";

const check = async (folder, freeze = false) => checkScenario(await loadScenario(folder), { seeds: 0, freeze });
const saved = (folder) => readFileSync(join(folder, "frozen.json"), "utf8");
const status = async (folder) => (await compareFrozen(await loadScenario(folder))).status;

async function frozenBikes() {
  const folder = bikes();
  await freeze(await loadScenario(folder));
  return folder;
}

const REWORDED: Edits = { "generators.ts": [["Hello, I'm", "Hi, I'm"]] };

test.each<[string, Edits]>([
  ["a generated request", REWORDED],
  ["a base row that no task names", { "scenario.yaml": [["Ada Example", "Ada Sample"]] }],
  ["a task's own rows", { "tasks/weekend.yaml": [["user:", "state: { riders: [{ id: R-8 }] }\nuser:"]] }],
  ["a user's fact", { "tasks/weekend.yaml": [["My rider number is", "It is"]] }],
  ["an expectation", { "tasks/weekend.yaml": [["days: 2 }]", "days: { min: 2 } }]"]] }],
  ["the turn limit", { "scenario.yaml": [["max_turns: 12", "max_turns: 13"]] }],
  ["the number of tasks", { "scenario.yaml": [["validation: 10", "validation: 9"]] }],
])("changing %s changes a frozen split", async (_, edits) => {
  expect(await status(edit(await frozenBikes(), edits))).toBe("changed");
});

test("comments, the order of fields, solutions and training tasks are not frozen", async () => {
  const folder = edit(await frozenBikes(), {
    "scenario.yaml": [["{ id: R-7, name: Ada Example }", "{ name: Ada Example, id: R-7 } # the regular"]],
    "tasks/weekend.yaml": [["kind: city", "kind: cargo"]],
    "tasks/practice.yaml": "request: Hello\nsplit: train\nexpect: unchanged",
  });
  expect(await status(folder)).toBe("frozen");
});

test("hiding a fact leaves a split frozen", async () => {
  const folder = edit(await frozenBikes(), { "tasks/weekend.yaml": [["say:", "hidden: true, say:"]] });
  expect(await status(folder)).toBe("frozen");
});

test("a hash is replaced only under a higher version", async () => {
  const folder = bikes();
  expect(await check(folder, true)).toMatchObject({ ok: true, frozen: "frozen" });
  const first = saved(folder);
  expect(JSON.parse(first)).toMatchObject({ version: 1, splits: { test: { tasks: 21 }, validation: { tasks: 10 } } });

  const refused = await check(edit(folder, REWORDED), true);
  expect(refused).toMatchObject({
    ok: false,
    problems: [{ code: "frozen_changed", file: join(folder, "frozen.json") }],
  });
  expect(saved(folder)).toBe(first);

  edit(folder, { "scenario.yaml": [["version: 1", "version: 2"]] });
  expect(await check(folder)).toMatchObject({ ok: true, problems: [{ code: "frozen_outdated" }] });
  expect(await check(folder, true)).toMatchObject({ ok: true, frozen: "frozen", problems: [] });
  expect(JSON.parse(saved(folder)).version).toBe(2);

  edit(folder, { "scenario.yaml": [["version: 2", "version: 1"]] });
  expect(await check(folder, true)).toMatchObject({
    ok: false,
    problems: [{ message: expect.stringMatching(/fell from 2 to 1/) }],
  });
});

test("a scenario that fails is not frozen", async () => {
  const folder = bikes({ "tasks/weekend.yaml": [["days: 2 }]", "days: 3 }]"]] });
  expect((await check(folder, true)).ok).toBe(false);
  expect(existsSync(join(folder, "frozen.json"))).toBe(false);
});

test("a damaged frozen.json gives an error that names it, and is not overwritten", async () => {
  const folder = bikes({ "frozen.json": '{"version": 1}' });
  await expect(check(folder, true)).rejects.toThrow(/frozen.json:1: splits/);
  expect(saved(folder)).toBe('{"version": 1}');
});
