import fc from "fast-check";
import { expect, test } from "vitest";
import { meanInterval } from "../../src/stats/interval.js";
import { pairedDifference } from "../../src/stats/paired.js";

const times = (count, value) => Array(count).fill(value);
const choose = (n, k) => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
const binomial = (n, k, p) => choose(n, k) * p ** k * (1 - p) ** (n - k);
const atMost = (n, k, p) => times(k + 1, 0).reduce((total, _, j) => total + binomial(n, j, p), 0);

test("on passes and failures alone, each end leaves 2.5% of the binomial distribution beyond it", () => {
  const property = fc.property(fc.nat(150), fc.nat(150), (passes, failures) => {
    fc.pre(passes + failures > 0);
    const n = passes + failures;
    const [low, high] = meanInterval([...times(passes, 1), ...times(failures, 0)]);
    if (passes === 0) expect(low).toBe(0);
    else expect(1 - atMost(n, passes - 1, low)).toBeCloseTo(0.025, 7);
    if (failures === 0) expect(high).toBe(1);
    else expect(atMost(n, passes, high)).toBeCloseTo(0.025, 7);
  });
  fc.assert(property, {
    seed: 3,
    examples: [
      [0, 1],
      [6, 0],
      [128, 379],
    ],
  });
});

test("agreement among few tasks is not certainty", () => {
  expect(meanInterval(times(6, 1))).toEqual([expect.closeTo(0.5407, 4), 1]);
  expect(meanInterval(times(6, 0.5))).toEqual([expect.closeTo(0.2704, 4), expect.closeTo(0.7296, 4)]);
  expect(meanInterval([])).toBeNull();
});

test("with many tasks it comes close to the normal interval", () => {
  const values = Array.from({ length: 100_000 }, (_, at) => (at % 5) / 4);
  const margin = 1.96 * Math.sqrt(0.125 / values.length);
  expect(meanInterval(values)).toEqual([expect.closeTo(0.5 - margin, 4), expect.closeTo(0.5 + margin, 4)]);
});

test("it holds the mean and stays in range", () => {
  const rate = fc.nat(20).map((passes) => passes / 20);
  const property = fc.property(fc.array(rate, { minLength: 1, maxLength: 60 }), (values) => {
    const mean = values.reduce((a, b) => a + b) / values.length;
    const [low, high] = meanInterval(values);
    return 0 <= low && low <= mean && mean <= high && high <= 1 && low < high;
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

/** Every way to share `n` tasks among `kinds` values, with the number of orders that give it. */
const samples = (n, kinds) =>
  kinds === 1
    ? [{ counts: [n], orders: 1 }]
    : times(n + 1, 0).flatMap((_, first) =>
        samples(n - first, kinds - 1).map(({ counts, orders }) => ({
          counts: [first, ...counts],
          orders: orders * choose(n, first),
        })),
      );

test.each([
  [1, [0, 0.5, 1], [0, 1]],
  [6, [0, 1 / 3, 2 / 3, 1], [0, 1]],
  [20, [0, 0.9, 1], [0, 1]],
  [40, [0, 0.5, 1], [0, 1]],
  [6, [-1, -0.5, 0, 0.5, 1], [-1, 1]],
  [30, [-1, 0, 1], [-1, 1]],
])("over every sample of %i tasks from %j, it covers the true mean at least 95%% of the time", (n, values, range) => {
  const outcomes = samples(n, values.length).map((sample) => {
    const drawn = sample.counts.flatMap((count, at) => times(count, values[at]));
    return { ...sample, interval: meanInterval(drawn, range) };
  });
  const weight = fc.nat(10).map((root) => root ** 2);
  const property = fc.property(fc.tuple(...values.map(() => weight)), (weights) => {
    const total = weights.reduce((a, b) => a + b);
    fc.pre(total > 0);
    const truth = values.reduce((mean, value, at) => mean + (value * weights[at]) / total, 0);
    const coverage = outcomes
      .filter(({ interval: [low, high] }) => low <= truth + 1e-12 && truth - 1e-12 <= high)
      .map(({ counts, orders }) =>
        counts.reduce((chance, count, at) => chance * (weights[at] / total) ** count, orders),
      )
      .reduce((a, b) => a + b, 0);
    expect(coverage).toBeGreaterThanOrEqual(0.95);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

test("a paired difference names a winner only when the tasks bear it out", () => {
  expect(pairedDifference(times(5, [0, 1])).better).toBeNull();
  expect(pairedDifference(times(6, [0, 1]))).toMatchObject({ a: 0, b: 1, difference: 1, better: "b" });
  expect(pairedDifference(times(6, [1, 0]))).toMatchObject({ difference: -1, better: "a" });
  expect(pairedDifference(times(500, [0.5, 0.5]))).toMatchObject({ difference: 0, better: null });
  expect(pairedDifference([])).toEqual({ a: null, b: null, difference: null, interval: null, better: null });
});

test("pairing finds a steady gain that the two separate intervals hide", () => {
  const pairs = Array.from({ length: 100 }, (_, at) => (at % 2 ? [0, 0.1] : [0.9, 1]));
  const [a, b] = [0, 1].map((side) => meanInterval(pairs.map((pair) => pair[side])));
  expect(a[1]).toBeGreaterThan(b[0]);
  expect(pairedDifference(pairs).better).toBe("b");
});
