import fc from "fast-check";
import { expect, test } from "vitest";
import { costPerReliableTask, costPerSuccess } from "../../src/stats/cost.js";
import { passAt1Bounds, passCurves } from "../../src/stats/pass-rates.js";

const score = (passed, scored, planned = scored) => ({ planned, scored, passed });
const average = (values) => values.reduce((a, b) => a + b, 0) / values.length;
const subsets = (items, k) =>
  k === 0 ? [[]] : items.flatMap((item, at) => subsets(items.slice(at + 1), k - 1).map((rest) => [item, ...rest]));
const sequences = (items, k) =>
  k === 0 ? [[]] : items.flatMap((item) => sequences(items, k - 1).map((rest) => [item, ...rest]));
const share = (draws, holds) => draws.filter(holds).length / draws.length;

test("the curves equal an enumeration of every draw of k trials", () => {
  const runs = fc.array(fc.array(fc.boolean(), { maxLength: 5 }), { minLength: 1, maxLength: 4 });
  const property = fc.property(runs, (tasks) => {
    const scores = tasks.map((trials) => score(trials.filter(Boolean).length, trials.length));
    const curves = passCurves(scores, 6);
    for (let k = 1; k <= 6; k++) {
      const got = [curves.atLeastOne[k - 1], curves.all[k - 1], curves.power[k - 1]];
      if (tasks.some((trials) => trials.length < k)) {
        expect(got).toEqual([null, null, null]);
        continue;
      }
      const counted = [
        average(tasks.map((trials) => share(subsets(trials, k), (draw) => draw.some(Boolean)))),
        average(tasks.map((trials) => share(subsets(trials, k), (draw) => draw.every(Boolean)))),
        average(tasks.map((trials) => share(sequences(trials, k), (draw) => draw.every(Boolean)))),
      ];
      expect(got).toEqual(counted.map((value) => expect.closeTo(value, 12)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the bounds are the lowest and highest pass@1 that the unscored trials could give", () => {
  const trials = fc.array(fc.constantFrom(0, 1, null), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.array(trials, { minLength: 1, maxLength: 3 }), (tasks) => {
    const possible = sequences([0, 1], tasks.flat().filter((trial) => trial === null).length).map((outcomes) =>
      average(tasks.map((task) => average(task.map((trial) => trial ?? outcomes.pop())))),
    );
    const scores = tasks.map((task) =>
      score(task.filter(Boolean).length, task.filter((trial) => trial !== null).length, task.length),
    );
    const extremes = [Math.min(...possible), Math.max(...possible)];
    expect(passAt1Bounds(scores)).toEqual(extremes.map((value) => expect.closeTo(value, 12)));
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test("thousands of repetitions neither overflow nor lose the exact ends", () => {
  const { atLeastOne, all } = passCurves([score(4999, 5000)], 5000);
  expect([atLeastOne[1], atLeastOne[4999], all[4999]]).toEqual([1, 1, 0]);
  expect(all[2499]).toBeCloseTo(0.5, 10);
});

test("no tasks give no figures", () => {
  expect(passCurves([], 1)).toEqual({ atLeastOne: [null], all: [null], power: [null] });
  expect(passAt1Bounds([])).toBeNull();
});

test("the cost per success matches a published figure: $43.49 for 507 attempts at 65.36% is $0.131", () => {
  const tasks = Array.from({ length: 507 }, (_, at) => score(at < 37 ? 14 : 13, 20));
  expect(passCurves(tasks, 1).all[0]).toBeCloseTo(0.6536, 4);
  expect(costPerSuccess(43.49 * 20, tasks)).toBeCloseTo(0.131, 3);
});

test("pass^20 and the cost per reliable task match published figures: 25.25% and $6.80 for 128 of 507 tasks", () => {
  const tasks = Array.from({ length: 507 }, (_, at) => score(at < 128 ? 20 : at % 20, 20));
  expect(passCurves(tasks, 20).all[19]).toBeCloseTo(0.2525, 4);
  expect(costPerReliableTask(869.8, tasks)).toBeCloseTo(6.8, 2);
});

test("a cost is null without a price or without anything to divide by", () => {
  expect(costPerSuccess(null, [score(1, 1)])).toBeNull();
  expect(costPerSuccess(1, [score(0, 1)])).toBeNull();
  expect(costPerReliableTask(1, [score(0, 0, 1), score(1, 2)])).toBeNull();
});
