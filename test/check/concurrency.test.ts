import { expect, test, vi } from "vitest";
import { mapConcurrently } from "../../src/check/concurrency.js";

test("later items keep running while the first is slow, and results come back in the items' order", async () => {
  const ends = new Map<number, () => void>();
  const work = (item: number) => new Promise<number>((resolve) => ends.set(item, () => resolve(item)));
  const results: number[] = [];
  const all = (async () => {
    for await (const result of mapConcurrently([0, 1, 2, 3], 2, work)) results.push(result);
  })();
  for (const [ending, begun] of [
    [1, 2],
    [2, 3],
    [3, 4],
    [0, 4],
  ]) {
    await vi.waitFor(() => expect(ends.size).toBe(begun));
    expect(results).toEqual([]);
    ends.get(ending)();
  }
  await all;
  expect(results).toEqual([0, 1, 2, 3]);
});
