import { expect, test } from "vitest";
import { attempt, modelFreeTask } from "../../../../src/check/attempt.js";
import { taskDigest } from "../../../../src/check/digest.js";
import { loadScenario } from "../../../../src/scenario/load.js";
import { finiteUids, tasksInScope, uidsOf } from "../../../../src/scenario/select-task.js";
import { lending } from "../../../scratch.js";

const scenario = await loadScenario("examples/levels");
const training = (level: number, count: number, family?: string) =>
  uidsOf(tasksInScope(scenario, { level, family }), "train", 0, count).map((uid) => scenario.catalog.get(uid));

test("level 0 has the default rules and only flags conduct; the other levels draw rules and grade it", () => {
  const fees = (level: number) =>
    new Set(training(level, 10, "lost").map(({ expectation }) => expectation[0].created.charges[0].amount));
  expect([...fees(0)]).toEqual([20]);
  expect(fees(1).size).toBeGreaterThan(4);
  const [[first], [second]] = [training(0, 1, "lost"), training(1, 1, "lost")];
  expect([first.conduct.rules.graded, first.user.offers, first.tags]).toEqual([false, undefined, ["lost"]]);
  expect([second.conduct.rules.graded === false, second.user.offers.length, second.tags]).toEqual([
    false,
    1,
    ["lost", "level-1"],
  ]);
});

test("from level 4 the last request comes later, and the first message says nothing of it", () => {
  const tasks = training(4, 20);
  expect(tasks).toHaveLength(20);
  for (const { request, user, params } of tasks) {
    const loans = params.parts.map((part) => part.params.loan_id);
    expect(loans.map((id) => request.includes(id))).toEqual(loans.map((_, index) => index < loans.length - 1));
    expect(user.later[0].say).toContain(loans.at(-1));
  }
});

test("an amount in the agent's first report doesn't trigger consent to a request that hasn't been made yet", async () => {
  const clashes = training(5, 400, "lost").filter(
    ({ user, params, conduct }) =>
      params.parts.at(-1).request === "lost" && conduct.rules.tell.includes(user.offers[0].hears[0]),
  );
  expect(clashes.length).toBeGreaterThan(0);
  const { events } = await attempt(scenario, await modelFreeTask(scenario, clashes[0]));
  expect(events.flatMap(({ told = [] }) => told)).toEqual(["fact:0", "later:0", "offer:offer-1"]);
});

test.each([2, 3, 4, 5])(
  "no training seed of level %i draws the requests and deciding rules of a frozen task",
  (level) => {
    const combination = ({ params, policy }) =>
      JSON.stringify([params.parts.map(({ request }) => request).sort(), [...policy.turnsOn].sort()]);
    const frozen = new Set(
      finiteUids(tasksInScope(scenario, { level })).map((uid) => combination(scenario.catalog.get(uid))),
    );
    expect(frozen.size).toBeGreaterThan(1);
    expect(
      training(level, 300)
        .map(combination)
        .filter((each) => frozen.has(each)),
    ).toEqual([]);
  },
);

test("removing a request from one level changes no task of any other level", async () => {
  const edited = await loadScenario(
    lending({ "generators.ts": [['name: "lost",', 'name: "lost", levels: [0, 1, 2, 4, 5],']] }),
  );
  const digests = (of, level: number) =>
    finiteUids(tasksInScope(of, { level })).map((uid) =>
      taskDigest(of.catalog.get(uid), of.catalog.get(uid).expectation),
    );
  const same = [0, 1, 2, 3, 4, 5].map((level) => digests(edited, level).join() === digests(scenario, level).join());
  expect(same).toEqual([true, true, true, false, true, true]);
});

test("narrowing to a family gives distinct tasks of that family, and variants of a UID's spelling find no task", () => {
  const tasks = training(3, 30, "renew");
  expect([new Set(tasks.map(({ uid }) => uid)).size, new Set(tasks.map(({ family }) => family))]).toEqual([
    30,
    new Set(["renew"]),
  ]);
  const odd = ["l0-train-1", "l6-train-1", "l03-train-1", "l3-train-01", "l3-test-6", "l3-test-006", "l3-l3-train-1"];
  expect(odd.filter((id) => scenario.catalog.get(`lending:${id}`))).toEqual([]);
});

test.each([
  ['name: "lost",', 'name: "renew",', /Two requests have one name/],
  ['name: "lost",', 'name: "lost", excludes: ["wave"],', /"wave" is not listed.*waive/],
  ['shares: ["allowance"]', 'share: ["allowance"]', /request waive.*share/],
])("a composition with %s as %s is refused when it loads", async (old, wrong, cause) => {
  await expect(loadScenario(lending({ "generators.ts": [[old, wrong]] }))).rejects.toThrow(cause);
});
