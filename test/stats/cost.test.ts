import { expect, test } from "vitest";
import { paretoFront } from "../../src/stats/cost.js";

test("the front keeps exact ties, and drops a point that is only as good for more", () => {
  const points = [
    [3, 0.9],
    [2, 0.5],
    [1, 0.5],
    [1, 0.5],
    [1, 0.4],
    [4, 0.8],
  ].map(([cost, success]) => ({ cost, success }));
  expect(paretoFront(points)).toEqual([points[2], points[3], points[0]]);
});
