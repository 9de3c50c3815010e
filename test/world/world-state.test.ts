import fc from "fast-check";
import { expect, test } from "vitest";
import { ToolError } from "../../src/errors/index.js";
import { diffTables } from "../../src/world/diff-tables.js";
import { canonicalJson } from "../../src/world/json.js";
import { Random } from "../../src/world/random.js";
import { WHOLE_ROW } from "../../src/world/table-spec.js";
import { World } from "../../src/world/world.js";
import { baseSnapshot, WorldState } from "../../src/world/world-state.js";

type Item = { id: string; colour: string; size?: number | null };

const specs = { items: { ...WHOLE_ROW, key: ["id"], generated: true }, seats: { ...WHOLE_ROW, key: ["row", "seat"] } };
const rows: Item[] = ["a", "b", "c", "ITE-0001"].map((id, at) => ({ id, colour: at % 2 ? "red" : "blue", size: at }));
const base = baseSnapshot(specs, { items: rows });
const items = (state: WorldState) => new World(state).table<Item>("items");
const sorted = (list: readonly unknown[]) => list.map(canonicalJson).sort();

const write = fc.record({
  kind: fc.constantFrom("put", "delete"),
  id: fc.constantFrom("a", "b", "c", "d", "e"),
  colour: fc.constantFrom("red", "blue"),
  size: fc.nat(2),
});
const transactions = fc.array(fc.record({ writes: fc.array(write, { maxLength: 4 }), keep: fc.boolean() }), {
  maxLength: 6,
});
type Transactions = typeof transactions extends fc.Arbitrary<infer Value> ? Value : never;

/** Applies the same transactions to a store and to a plain copy of every row. */
function play(state: WorldState, start: readonly Item[], list: Transactions): Item[] {
  let model = new Map(start.map((row) => [row.id, row]));
  for (const { writes, keep } of list) {
    const next = new Map(model);
    for (const { kind, ...row } of writes) {
      if (kind === "delete" && next.delete(row.id)) items(state).delete(row.id);
      else
        next.set(row.id, next.has(row.id) ? items(state).update(row.id, row) && row : items(state).insert(row) && row);
    }
    if (!keep) state.rollback();
    else {
      expect(sorted(state.commit())).toEqual(
        sorted(diffTables({ items: [...model.values()] }, { items: [...next.values()] }, specs)),
      );
      model = next;
    }
  }
  return [...model.values()];
}

test("a world over a task's rows, and its fork, behave as full copies would", () => {
  const property = fc.property(
    transactions,
    transactions,
    transactions,
    transactions,
    (setup, before, mine, theirs) => {
      const maker = new WorldState(base);
      const start = play(maker, rows, setup);
      const state = new WorldState(maker.snapshot());
      const middle = play(state, start, before);
      const fork = state.fork();
      const ends = [
        [state, play(state, middle, mine)],
        [fork, play(fork, middle, theirs)],
        [maker, start],
        [new WorldState(base), rows],
      ] as const;
      for (const [each, end] of ends) {
        expect(sorted(items(each).all())).toEqual(sorted(end));
        expect(sorted(items(each).where({ colour: "red", size: 1 }))).toEqual(
          sorted(end.filter((row) => row.colour === "red" && row.size === 1)),
        );
      }
      for (const [each, end] of ends.slice(0, 2))
        expect(sorted(each.effects())).toEqual(sorted(diffTables({ items: start }, { items: end }, specs)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("counted keys skip those in use, come back after a rollback, and not after a delete", () => {
  const state = new WorldState(base);
  const create = () => items(state).create({ colour: "red" }).id;
  expect(create()).toBe("ITE-0002");
  state.rollback();
  items(state).delete(create());
  expect(create()).toBe("ITE-0003");
});

test("rows can be changed only through the world", () => {
  const table = new World(new WorldState(base)).table<{ id: string; tags: string[] }>("items");
  const tags = ["x"];
  const row = table.insert({ id: "z", tags });
  tags.push("y");
  expect(row.tags).toEqual(["x"]);
  expect(() => row.tags.push("y")).toThrow(TypeError);
  expect(() => Object.assign(table.require("a"), { id: "q" })).toThrow(TypeError);
  table.all().length = 0;
  expect(new WorldState(base).where("items", {})).toHaveLength(4);
});

test("an absent or taken key refuses the call, and an author's mistake is a fault", () => {
  const world = new World(new WorldState(base));
  const table = world.table("items");
  expect(() => table.update("zz", {})).toThrow(ToolError);
  expect(() => table.insert({ id: "a" })).toThrow(ToolError);
  expect(() => table.update("a", { id: "b" })).toThrow("can't change");
  expect(() => table.insert({ id: "n", size: Number.NaN })).toThrow("only JSON");
  expect(() => world.table("itmes").all()).toThrow('Did you mean "items"?');
  expect(() => world.table("seats").create({})).toThrow("generated: true");
});

test("composite keys keep their parts apart", () => {
  const seats = new World(new WorldState(base)).table("seats");
  seats.insert({ row: "1,2", seat: "3" });
  expect([seats.get(["1,2", "3"]), seats.get(["1", "2,3"])]).toEqual([{ row: "1,2", seat: "3" }, undefined]);
});

test("neighbouring seeds draw evenly and independently", () => {
  const counts = Array(25).fill(0);
  for (let seed = 0; seed < 25_000; seed += 1)
    counts[new Random(`s/${seed}`).int(0, 4) * 5 + new Random(`s/${seed + 1}`).int(0, 4)]++;
  const chiSquare = counts.reduce((sum, count) => sum + (count - 1000) ** 2 / 1000, 0);
  expect(chiSquare).toBeLessThan(60);
});

test("counted keys go on from the last one, and a key that was rolled back is given out again", () => {
  const state = new WorldState(base);
  const create = () => items(state).create({ colour: "red" }).id;
  items(state).insert({ id: "ITE-0003", colour: "red" });
  expect([create(), create()]).toEqual(["ITE-0002", "ITE-0004"]);
  state.commit();
  expect([create(), create()]).toEqual(["ITE-0005", "ITE-0006"]);
  state.rollback();
  expect(create()).toBe("ITE-0005");
});
