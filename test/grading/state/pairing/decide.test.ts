import fc from "fast-check";
import { expect, it } from "vitest";
import { cheapestPairing } from "../../../../src/grading/state/bipartite-matching.js";
import { changesOf } from "../../../../src/grading/state/changes.js";
import { expectedRowsOf } from "../../../../src/grading/state/expectation.js";
import { decide } from "../../../../src/grading/state/pairing/decide.js";
import { fuzzing } from "../../../fuzzing.js";
import { created, grade, outcome, specs, times } from "../desk.js";

function permutations(count) {
  if (count === 0) return [[]];
  return permutations(count - 1).flatMap((rest) => times(count, (at) => rest.toSpliced(at, 0, count - 1)));
}

/** The rules, restated with no thought for speed. Row i is labelled $i, and order[i] is the key of its partner. */
function oracle(wanted, actual) {
  return permutations(wanted.length).some((order) => {
    const ok = (expectedRow, value, field) => {
      if (typeof expectedRow === "string" && expectedRow.startsWith("$")) return value === order[expectedRow.slice(1)];
      if (Array.isArray(expectedRow)) {
        const orders = field === "set" ? permutations(expectedRow.length) : [[...expectedRow.keys()]];
        return (
          expectedRow.length === value.length &&
          orders.some((to) => expectedRow.every((item, i) => ok(item, value[to[i]])))
        );
      }
      if (expectedRow?.one_of) return expectedRow.one_of.some((item) => ok(item, value));
      if (expectedRow?.contains) return value.some((item) => ok(expectedRow.contains, item));
      return expectedRow?.any === true || expectedRow === value;
    };
    return wanted.every((row, i) => Object.keys(row).every((f) => ok(row[f], actual[order[i]][f], f)));
  });
}

/** An expectation read off the rows and loosened at random, then a few random changes to the rows. */
function randomCase(pick: (below: number) => number) {
  const count = 2 + pick(5);
  const loose = pick(3);
  const target = () => (pick(8) === 0 ? "old" : pick(count));
  const cycles = pick(2) === 0 ? permutations(count) : undefined;
  const next = cycles?.[pick(cycles.length)];
  const makers = {
    colour: () => ["red", "blue", "green"][pick(3)],
    next: (id) => next?.[id] ?? target(),
    other: target,
    set: () => times(pick(3), target),
    path: () => times(pick(3), target),
  };
  const fields = Object.keys(makers).filter((field) => field === "next" || pick(3) === 0);
  const actual = times(count, (id) => ({ id, ...Object.fromEntries(fields.map((f) => [f, makers[f](id)])) }));
  const labelled = new Set();
  const label = (value) => (typeof value === "number" && labelled.add(value) ? `$${value}` : value);
  const loosen = (value, field) => {
    if (field === "colour") return pick(2) ? value : { one_of: [value, makers.colour()] };
    const way = pick(12) < loose * 2 ? pick(3) : -1;
    if (way === 0) return { any: true };
    if (!Array.isArray(value))
      return way === 1 ? { one_of: [pick(6) ? label(target()) : target(), label(value)] } : label(value);
    return way === 1 && value.length > 0 ? { contains: label(value[0]) } : value.map((item) => loosen(item, field));
  };
  const wanted = actual
    .map((row) => Object.fromEntries(fields.map((f) => [f, loosen(row[f], f)])))
    .map((row, id) => (labelled.has(id) || pick(2) ? { id: `$${id}`, ...row } : row));
  for (let edits = pick(3); edits > 0; edits--) {
    const [a, b, field] = [actual[pick(count)], actual[pick(count)], fields[pick(fields.length)]];
    if (pick(3)) [a[field], b[field]] = [b[field], a[field]];
    else a[field] = makers[field]();
  }
  const order = permutations(count);
  return { wanted, actual, effects: order[pick(order.length)].map((id) => created("nodes", actual[id])) };
}

it("agrees with brute force on overlapping matchers and references", () => {
  const seen = { true: 0, false: 0 };
  fc.assert(
    fc.property(fc.noShrink(fc.noBias(fc.infiniteStream(fc.nat()))), (random) => {
      const { wanted, actual, effects } = randomCase((below) => random.next().value % below);
      const expected = { created: { nodes: wanted } };
      const truth = oracle(wanted, actual);
      seen[truth]++;
      const shown = JSON.stringify({ wanted, actual });
      expect(decide(expectedRowsOf(outcome(expected), specs), changesOf(effects, specs)), shown).toBe(truth);
      const { findings, progress } = grade(effects, expected);
      expect([findings.length === 0, progress === 1], shown).toEqual([truth, truth]);
    }),
    fuzzing(2, 3000),
  );
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(500);
});

it("finds the cheapest pairing of any cost table", () => {
  const tables = fc
    .integer({ min: 1, max: 5 })
    .chain((width) =>
      fc.array(fc.array(fc.nat(6), { minLength: width, maxLength: width }), { minLength: 1, maxLength: 5 }),
    );
  fc.assert(
    fc.property(tables, (costs) => {
      const total = (partners) => costs.reduce((sum, row, l) => sum + (row[partners[l]] ?? 0), 0);
      const partners = cheapestPairing(costs);
      expect(new Set(partners.filter((r) => r >= 0)).size).toBe(Math.min(costs.length, costs[0].length));
      expect(total(partners)).toBe(Math.min(...permutations(Math.max(costs.length, costs[0].length)).map(total)));
    }),
    { seed: 2, numRuns: 500 },
  );
});
