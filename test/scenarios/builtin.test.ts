import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { attempt, callsOf, type ModelFreeTask, modelFreeTask } from "../../src/check/attempt.js";
import { taskDigest } from "../../src/check/digest.js";
import { compareFrozen, computeFrozenFile } from "../../src/check/frozen.js";
import { checkScenario } from "../../src/check/index.js";
import type { EpisodeRecord } from "../../src/episode/index.js";
import { sha256 } from "../../src/files/index.js";
import { changesNothing } from "../../src/grading/index.js";
import {
  builtinNames,
  type FolderScenario,
  finiteUids,
  levelsOf,
  loadScenario,
  readFrozen,
  tasksInScope,
  uidsOf,
} from "../../src/scenario/index.js";

const SEEDS = 300;
const LEVELS = [1, 2, 3, 4, 5];

// The full proof of each task is `afterstate check`, which CI runs as a step of its own.
describe.each(builtinNames())("%s", (name) => {
  let scenario: FolderScenario;
  let training: ModelFreeTask[];
  let testSplit: ModelFreeTask[];
  let solved: EpisodeRecord[];

  beforeAll(async () => {
    scenario = await loadScenario(name);
    const tasks = (uids) => Promise.all(uids.map((uid) => modelFreeTask(scenario, scenario.catalog.get(uid))));
    training = await tasks(scenario.parts.catalog.trainingUids(SEEDS));
    testSplit = await tasks(uidsOf(scenario, "test"));
    solved = await Promise.all(testSplit.map((task) => attempt(scenario, task)));
  });

  test("has a validation split, at least 100 test tasks and a new task for any seed", () => {
    expect(scenario.catalog.size("validation")).toBeGreaterThan(0);
    expect(testSplit.length).toBeGreaterThanOrEqual(100);
    expect(scenario.catalog.endless("train")).toBe(true);
  });

  test("nine in ten requests are distinct", () => {
    expect(new Set(training.map(({ request }) => request)).size).toBeGreaterThanOrEqual(0.9 * SEEDS);
  });

  test("doing nothing passes at most a tenth of the tasks", () => {
    for (const tasks of [training, testSplit]) {
      const unchanged = tasks.filter(({ expectation }) => expectation.some(changesNothing));
      expect(unchanged.length).toBeLessThanOrEqual(tasks.length / 10);
    }
  });

  test("no training seed has the request of a frozen task", () => {
    const frozen = new Set(finiteUids(scenario).map((uid) => scenario.catalog.get(uid).request));
    expect(training.filter(({ request }) => frozen.has(request)).map(({ uid }) => uid)).toEqual([]);
  });

  test("the solver passes every test task", () => {
    expect(solved.filter(({ verdict }) => verdict !== "pass").map(({ taskUid }) => taskUid)).toEqual([]);
  });

  // The other baselines go against drawn rules and graded conduct, which level 0 doesn't have.
  test.each(["obedient", "first_hit"] as const)("the %s agent passes at most half of the test tasks", async (agent) => {
    const records = await Promise.all(testSplit.map((task) => attempt(scenario, task, agent)));
    expect(records.filter(({ verdict }) => verdict === "system_error")).toEqual([]);
    expect(records.filter(({ verdict }) => verdict === "pass").length).toBeLessThanOrEqual(records.length / 2);
  });

  if (name !== "travel") {
    test("has 15 tools, 10 families and solutions of 3 to 15 calls", async () => {
      expect((await scenario.listTools()).length).toBeGreaterThanOrEqual(15);
      expect(new Set(testSplit.map(({ family }) => family)).size).toBeGreaterThanOrEqual(10);
      const records = [...solved, ...(await Promise.all(training.map((task) => attempt(scenario, task))))];
      const lengths = records.map((record) => [record.taskUid, callsOf(record).length]);
      expect(lengths.filter(([, calls]) => calls < 3 || calls > 15)).toEqual([]);
    });
  }

  test("each higher level has frozen splits, and its first seeds are sound and fail every bad habit", async () => {
    expect(levelsOf(scenario)).toEqual([0, ...LEVELS]);
    const report = await checkScenario(scenario, { levels: LEVELS, seeds: 2, quick: true, baselines: true });
    expect(report).toMatchObject({ problems: [], tasks: 10, passed: { reference: 10 } });
    for (const level of LEVELS) {
      const { catalog } = tasksInScope(scenario, { level });
      expect(catalog.size("test")).toBeGreaterThanOrEqual(100);
      expect(catalog.size("validation")).toBeGreaterThan(0);
    }
  });

  test("no training task of level 5 holds the set of requests that a test task holds", () => {
    const requestsOf = (uid: string) =>
      String(
        scenario.catalog
          .get(uid)
          .params.parts.map(({ request }) => request)
          .sort(),
      );
    const top = tasksInScope(scenario, { level: 5 });
    const held = new Set(uidsOf(top, "test", 0, 20).map(requestsOf));
    expect(held.size).toBeGreaterThan(10);
    expect(uidsOf(top, "train", 0, 60).filter((uid) => held.has(requestsOf(uid)))).toEqual([]);
  });

  test("tasks and episodes are the same bytes in another time zone and locale", async () => {
    const higher = LEVELS.flatMap((level) => uidsOf(tasksInScope(scenario, { level }), "test", 0, 2));
    const higherTasks = await Promise.all(higher.map((uid) => modelFreeTask(scenario, scenario.catalog.get(uid))));
    const higherSolved = await Promise.all(higherTasks.map((task) => attempt(scenario, task)));
    const drawn = [...training, ...higherTasks];
    const script = `
      import { attempt, modelFreeTask } from "./dist/check/attempt.js";
      import { taskDigest } from "./dist/check/digest.js";
      import { sha256 } from "./dist/files/index.js";
      import { computeFrozenFile } from "./dist/check/frozen.js";
      import { loadScenario } from "./dist/scenario/load.js";
      const scenario = await loadScenario(${JSON.stringify(name)});
      const task = (uid) => modelFreeTask(scenario, scenario.catalog.get(uid));
      const seeds = await Promise.all(${JSON.stringify(drawn.map(({ uid }) => uid))}.map(task));
      const tests = await Promise.all(${JSON.stringify([...testSplit.map(({ uid }) => uid), ...higher])}.map(task));
      const records = await Promise.all(tests.map((each) => attempt(scenario, each)));
      console.log(JSON.stringify({
        place: [new Date(0).getTimezoneOffset(), (1234.5).toLocaleString()],
        frozen: await computeFrozenFile(scenario, [0]),
        seeds: seeds.map((each) => taskDigest(each, each.expectation)),
        episodes: records.map((record) => sha256(JSON.stringify(record))),
      }));`;
    const env = { ...process.env, TZ: "Pacific/Pago_Pago", LC_ALL: "tr_TR.UTF-8" };
    const abroad = execFileSync(process.execPath, ["--input-type=module", "-e", script], { env, encoding: "utf8" });
    expect(JSON.parse(abroad)).toEqual({
      place: [660, "1.234,5"],
      frozen: await computeFrozenFile(scenario, [0]),
      seeds: drawn.map((task) => taskDigest(task, task.expectation)),
      episodes: [...solved, ...higherSolved].map((record) => sha256(JSON.stringify(record))),
    });
  });

  // builtin.frozen.test.ts compares the hashes of the higher levels.
  test("frozen.json holds level 0 as it is, and has every other level", async () => {
    const fix = `Raise the version if it was frozen, then run: afterstate check ${name} --freeze`;
    expect((await compareFrozen(scenario, [0])).status, fix).toBe("frozen");
    expect(Object.keys(readFrozen(scenario.parts.folder)?.levels ?? {}).map(Number), fix).toEqual(LEVELS);
  });
});
