import fc from "fast-check";
import { expect, it } from "vitest";
import { expectNullInUnsetFields, outcomeOf } from "../../../src/grading/state/from-effects.js";
import { expectationProblems } from "../../../src/grading/state/validation/expectation-problems.js";
import { created, deleted, faults, outcome, passes, specs, updated } from "./desk.js";
import { unconstrainedFields } from "./unconstrained.js";

const awkward = fc.constantFrom("$a", "$rentals_1", { any: true }, { min: 1 }, [{ oneOf: [] }], { a: { equals: 1 } });
const value = fc.oneof(fc.constantFrom("x", "y"), awkward, fc.jsonValue({ maxDepth: 2 }));
const write = fc.record({ tool: fc.constantFrom("rent", "lend", "scrap", "log", "unlog", "unstop"), value });
const writes = fc.array(write, { minLength: 1, maxLength: 7 }).map((all) => all.map((one, n) => ({ ...one, n })));
const reordered = writes.chain((all) =>
  fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
);
const settings = { seed: 2, numRuns: 400 };

/** Keys are counted in the order of the writes, as a backend would. */
function play(calls) {
  return calls.flatMap(({ tool, value, n }, id) => {
    if (tool === "scrap") return [deleted("bikes", { id: `$B${n}` })];
    if (tool === "unstop") return [deleted("stops", { rental_id: "old", n })];
    if (tool === "log") return [created("log", { value, at: id })];
    if (tool === "unlog") return [deleted("log", { value, old: true })];
    const rental = created("rentals", { id, bike_id: value, extras: value, price: value, created_at: id });
    if (tool === "lend") return [rental, updated("bikes", { id: `B${n}` }, { rental_id: id, seen_at: id })];
    return [rental, created("receipts", { id, rental_id: id }), created("stops", { rental_id: id, n: 1 })];
  });
}

it("passes any order of the writes it came from", () => {
  fc.assert(
    fc.property(reordered, ([calls, others]) => {
      const expected = outcomeOf(play(calls), specs);
      expect(faults(play(calls), expected)).toEqual([]);
      expect(faults(play(others), expected)).toEqual([]);
      expect(expectationProblems([expected], specs)).toEqual([]);
      expect(unconstrainedFields(play(others), expected, specs)).toEqual([]);
    }),
    settings,
  );
});

it("fails any dropped, added or altered write, with the fewest findings", () => {
  fc.assert(
    fc.property(reordered, fc.nat(), ([calls, others], at) => {
      const expected = outcomeOf(play(calls), specs);
      const effects = play(others);
      const kinds = (changed) => faults(changed, expected).map((fault) => fault.split(" ")[0]);
      const without = others.toSpliced(at % others.length, 1);
      expect(kinds(play(without))).toEqual(Array(effects.length - play(without).length).fill("missing"));
      const more = play([...others, { ...others[at % others.length], n: 99 }]);
      expect(kinds(more)).toEqual(Array(more.length - effects.length).fill("extra"));

      const index = at % effects.length;
      expect(passes(effects.toSpliced(index, 1), expected)).toBe(false);
      const effect = effects[index];
      if (effect.kind === "deleted") return;
      const field = { rentals: "bike_id", log: "value" }[effect.table] ?? "rental_id";
      expect(kinds(effects.with(index, { ...effect, after: { ...effect.after, [field]: "altered" } }))).toEqual([
        "wrong",
      ]);
    }),
    settings,
  );
});

it("labels new keys, keeps old ones and leaves out what is ignored", () => {
  const effects = [
    created("nodes", { id: 7, next: 7, set: [3, 7], text: "$5" }),
    updated("bikes", { id: "B", status: "free", name: "x" }, { status: null, seen_at: 1 }),
    updated("bikes", { id: "C" }, { seen_at: 1 }),
    deleted("bikes", { id: "D", name: "y" }),
  ];
  expect(outcomeOf(effects, specs)).toEqual({
    created: { nodes: [{ id: "$nodes_1", next: "$nodes_1", set: [3, "$nodes_1"], text: { equals: "$5" } }] },
    updated: { bikes: [{ id: "B", status: null }] },
    deleted: { bikes: ["D"] },
    rubrics: [],
  });
});

it("lists written fields that a row's own expectation leaves free", () => {
  const effects = [
    created("rentals", { id: 1, bike_id: "A", status: "open", note: "x", coupon: null }),
    created("rentals", { id: 2, bike_id: "B", status: "open", days: 2 }),
  ];
  const rentals = [
    { bike_id: "B", days: { any: true } },
    { bike_id: "A", status: "open" },
  ];
  expect(unconstrainedFields(effects, outcome({ created: { rentals } }), specs)).toEqual([
    { table: "rentals", field: "status" },
  ]);
});

it("refuses a field that the solution left unset, also behind a row that was only rewritten", () => {
  const derived = outcomeOf([created("log", { a: 2 })], specs);
  const rewritten = [deleted("log", { a: 1, at: 1 }), created("log", { a: 1, at: 2 })];
  const passesWith = (row) => {
    const effects = [...rewritten, created("log", row)];
    return passes(effects, expectNullInUnsetFields(derived, effects, specs));
  };
  expect([passesWith({ a: 2 }), passesWith({ a: 2, extra: "bad" })]).toEqual([true, false]);
});
