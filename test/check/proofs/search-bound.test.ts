import fc from "fast-check";
import { expect, test } from "vitest";
import { searchFlaws } from "../../../src/check/proofs/search-bound.js";
import { created, outcome, specs, times } from "../../grading/state/desk.js";

function codes(nodes: { id: number; next: number | null }[], isFree: (id: number) => boolean) {
  const expected = nodes.map(({ id, next }) => ({
    id: `$${id}`,
    next: isFree(id) ? { any: true } : next === null ? null : `$${next}`,
  }));
  const effects = nodes.map((row) => created("nodes", row));
  return [...searchFlaws(effects, [outcome({ created: { nodes: expected } })], specs)].map(({ code }) => code);
}

test("a forest of look-alike rows is refused when a third leave their reference free, and not when none does", () => {
  const random = fc.sample(fc.noBias(fc.nat()), { seed: 2, numRuns: 600 });
  const forest = times(300, (id) => ({ id, next: id < 20 ? null : random[id] % id }));
  expect(codes(forest, (id) => random[300 + id] % 10 < 3)).toEqual(["rows_too_alike"]);
  expect(codes(forest.slice(0, 60), () => false)).toEqual([]);
});

test("pairs with one free reference are accepted, because the search finishes quickly", () => {
  const pairs = times(16, (id) => ({ id, next: id ^ 1 }));
  expect(codes(pairs, (id) => id === 0)).toEqual([]);
});
