import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { created, grade, scrambled, times } from "../desk.js";

const N = 300;

/** Findings by kind. Each case must be settled within the step limit, which no machine's speed changes. */
function faults(actual, wanted) {
  const effects = Object.entries(actual).flatMap(([table, rows]) => rows.map((row) => created(table, row)));
  const { findings, undecided } = grade(scrambled(effects), { created: wanted });
  expect(undecided).toBeUndefined();
  return findings.map(({ kind }) => kind);
}

const labelled = (rows) =>
  JSON.parse(JSON.stringify(rows), (key, value) => (typeof value === "number" && key !== "n" ? `$${value}` : value));

describe("hundreds of look-alike rows", { timeout: 60_000 }, () => {
  const rentals = times(N, (id) => ({ id, bike_id: "B" }));
  const receipts = times(N, (id) => ({ id: `r${id}`, rental_id: id }));
  const wanted = { rentals: labelled(rentals), receipts: times(N, (id) => ({ rental_id: `$${id}` })) };

  it("pairs overlapping ranges that first fit gets wrong", () => {
    const ranges = { log: times(N, (n) => ({ n: { max: N - n } })) };
    expect(faults({ log: times(N, (n) => ({ n: n + 1 })) }, ranges)).toEqual([]);
    expect(faults({ log: times(N, (n) => ({ n: Math.max(2, n + 1) })) }, ranges)).toEqual(["wrong"]);
  });

  it("names the one fault among rows with a receipt each", () => {
    expect(faults({ rentals, receipts }, wanted)).toEqual([]);
    expect(faults({ rentals, receipts: receipts.slice(1) }, wanted)).toEqual(["missing"]);
    expect(faults({ rentals, receipts: receipts.with(9, { id: "x", rental_id: 8 }) }, wanted)).toEqual(["wrong"]);
    expect(faults({ rentals: [...rentals, { id: N, bike_id: "B" }], receipts }, wanted)).toEqual(["extra"]);
    expect(faults({ rentals: rentals.with(7, { id: 7, bike_id: "C" }), receipts }, wanted)).toEqual(["wrong"]);
  });

  it("copes when only some rows name their reference", () => {
    const some = { ...wanted, receipts: times(N, (id) => (id % 3 ? { rental_id: `$${id}` } : {})) };
    const onto = (count) => times(N, (id) => ({ id: `r${id}`, rental_id: id % count }));
    expect(faults({ rentals, receipts: onto(200) }, some)).toEqual([]);
    expect(faults({ rentals, receipts: onto(199) }, some)).toEqual(["wrong"]);
  });

  it("copes with a choice of labels", () => {
    const either = { ...wanted, receipts: times(N, (id) => ({ rental_id: { one_of: [`$${id}`, `$${id ^ 1}`] } })) };
    const onto = (count) => times(N, (id) => ({ id: `r${id}`, rental_id: id % count }));
    expect(faults({ rentals, receipts }, either)).toEqual([]);
    expect(faults({ rentals, receipts: onto(N / 2) }, either)).toEqual([]);
    expect(faults({ rentals, receipts: onto(1) }, either)).toContain("wrong");
  });

  it("copes when matchers overlap across a reference", () => {
    const ranges = {
      rentals: times(N, (n) => ({ id: `$${n}`, n: { min: n } })),
      receipts: times(N, (n) => ({ rental_id: `$${n}`, n: { min: n } })),
    };
    const rows = (swap) => ({
      rentals: times(N, (n) => ({ id: n, n })),
      receipts: times(N, (n) => ({ id: n, n, rental_id: n < swap ? 1 - n : n })),
    });
    expect(faults(rows(0), ranges)).toEqual([]);
    expect(faults(rows(2), ranges)).toEqual(["wrong"]);
  });

  it.each([
    ["chain", (id) => id - 1],
    ["tree", (id) => (id - 1) >> 1],
    ["star", () => 0],
  ])("follows a %s", (_, parent) => {
    const nodes = times(N, (id) => ({ id, next: id === 0 ? null : parent(id) }));
    const expected = { nodes: labelled(nodes) };
    expect(faults({ nodes }, expected)).toEqual([]);
    expect(faults({ nodes: nodes.slice(0, -1) }, expected)).toEqual(["missing"]);
    expect(faults({ nodes: nodes.with(-1, { id: N - 1, next: "old" }) }, expected)).toEqual(["wrong"]);
  });

  it("tells rings apart that look the same from every row", () => {
    const ring = (start, size) => times(size, (i) => ({ id: start + i, next: start + ((i + 1) % size) }));
    const triangles = times(N / 3, (i) => ring(3 * i, 3)).flat();
    expect(faults({ nodes: triangles }, { nodes: labelled(triangles) })).toEqual([]);
    expect(faults({ nodes: [...ring(0, 6), ...triangles.slice(6)] }, { nodes: labelled(triangles) })).toContain(
      "wrong",
    );
    expect(faults({ nodes: ring(0, N) }, { nodes: labelled(ring(0, N)) })).toEqual([]);
    expect(faults({ nodes: [...ring(0, 150), ...ring(150, 150)] }, { nodes: labelled(ring(0, N)) })).toContain("wrong");
  });

  it.each(["set", "path"])("follows a long list of references in %s", (field) => {
    const nodes = (members) => [...times(N, (id) => ({ id, [field]: null })), { id: N, [field]: members }];
    const all = times(N, (id) => id);
    expect(faults({ nodes: nodes(scrambled(all)) }, { nodes: labelled(nodes(all)) })).toEqual([]);
    expect(faults({ nodes: nodes(all.with(0, 1)) }, { nodes: labelled(nodes(all)) })).toEqual(["wrong"]);
  });

  it("follows a grid of rows that each join two others", () => {
    const posts = times(34, (id) => ({ id, next: null }));
    const joins = times(17 * 17, (i) => ({ id: 34 + i, next: i % 17, other: 17 + Math.floor(i / 17) }));
    const expected = { nodes: labelled([...posts, ...joins]) };
    expect(faults({ nodes: [...posts, ...joins] }, expected)).toEqual([]);
    expect(faults({ nodes: [...posts, ...joins.with(0, { ...joins[1], id: 34 })] }, expected)).toEqual(["wrong"]);
  });

  it.each([16, 100])("knows a ring among %i rows in pairs, of which one leaves its reference free", (count) => {
    const pairs = times(count, (id) => ({ id, next: id ^ 1 }));
    const ring = times(4, (at) => ({ id: count - 4 + at, next: count - 4 + ((at + 1) % 4) }));
    for (const free of [0, count - 1]) {
      const expected = { nodes: labelled(pairs).with(free, { id: `$${free}`, next: { any: true } }) };
      expect(faults({ nodes: pairs }, expected)).toEqual([]);
      expect(faults({ nodes: [...pairs.slice(0, -4), ...ring] }, expected)).toContain("wrong");
    }
  });

  it("ends a search that it cannot finish, and says so", () => {
    // The state is right, but packing the pieces of a cut forest back into it is as hard as bin packing.
    const random = fc.sample(fc.noBias(fc.nat()), { seed: 2, numRuns: 2 * N });
    const nodes = times(N, (id) => ({ id, next: id < 20 ? null : random[id] % id }));
    const pieces = labelled(nodes).map((row, id) => (random[N + id] % 10 < 3 ? { id: row.id } : row));
    const effects = scrambled(nodes).map((row) => created("nodes", row));
    const { matched, undecided } = grade(effects, { created: { nodes: pieces } });
    expect([matched.length, undecided]).toEqual([0, true]);
  });

  it("lists a flood of extra rows", () => {
    const flood = { rentals: times(20_000, (id) => ({ id, bike_id: "B" })), receipts: receipts.slice(0, 1) };
    const one = { rentals: wanted.rentals.slice(0, 1), receipts: wanted.receipts.slice(0, 1) };
    expect(faults(flood, one)).toEqual(Array(19_999).fill("extra"));
  });
});
