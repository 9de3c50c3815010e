import { expect, it } from "vitest";
import { UNCHANGED } from "../../../../src/grading/state/expectation.js";
import { expectationProblems } from "../../../../src/grading/state/validation/expectation-problems.js";
import { outcome, specs } from "../desk.js";

const rental = (row) => ({ created: { rentals: [row] } });
const x = (value) => rental({ x: value });

it.each([
  [{ updated: { bikes: [{ status: "out" }] } }, "updated.bikes.0", "lacks its full key. Give id"],
  [{ updated: { bikes: [{ id: "B" }] } }, "updated.bikes.0", "names no field"],
  [{ updated: { log: [{ text: "a" }] } }, "updated.log.0", "has no key"],
  [{ updated: { bikes: [{ id: "B", a: 1 }] }, deleted: { bikes: ["B"] } }, "deleted.bikes.0", "listed twice"],
  [{ deleted: { stops: [[1]] } }, "deleted.stops.0", "Give rental_id and n"],
  [{ deleted: { stops: [{ n: 1 }] } }, "deleted.stops.0", "Give rental_id and n"],
  [{ deleted: { bikes: [{ name: "x" }] } }, "deleted.bikes.0", "Give id"],
  [{ deleted: { log: ["a"] } }, "deleted.log.0", "Write a map"],
  [{ deleted: { stops: [["$a", 1]] } }, "deleted.stops.0.0", "existed before"],
  [{ updated: { rentals: [{ id: "$a", price: 1 }] } }, "updated.rentals.0.id", "existed before"],
  [{ created: { receipts: [{ rental_id: "$a" }] } }, "created.receipts.0.rental_id", "never defined"],
  [{ created: { nodes: [{ id: "$a", set: ["$a", "$b"] }] } }, "created.nodes.0.set.1", 'Did you mean "$a"'],
  [{ created: { rentals: [{ id: "$a" }, { id: "$a" }] } }, "created.rentals.1.id", "already labels"],
  [{ created: { receipts: [{ id: "$a", rental_id: "$a" }] } }, "created.receipts.0.rental_id", "refers to rentals"],
  [{ created: { bikes: [{ id: "$a" }] } }, "created.bikes.0.id", "takes no label"],
  [rental({ id: "$a", parent: "$a" }), "created.rentals.0.parent", "not a reference"],
  [rental({ id: "RN-1" }), "created.rentals.0.id", "are generated"],
  [rental({ note: "hi" }), "created.rentals.0.note", "ignores note"],
  [rental({ price: { min: "cheap" } }), "created.rentals.0.price", "Give an amount"],
  [x({ oneOf: [1] }), "created.rentals.0.x", 'Did you mean "one_of"'],
  [x([{ a: { contians: "a" } }]), "created.rentals.0.x.0.a", 'Did you mean "contains"'],
  [x({ min: 1, maximum: 2 }), "created.rentals.0.x", 'Did you mean "max"'],
  [x({ min: 1, contains: "a" }), "created.rentals.0.x", "can't be combined"],
  [x({ one_of: [] }), "created.rentals.0.x", "at least one"],
  [x({ one_of: "a" }), "created.rentals.0.x", "needs a list"],
  [x({ one_of: [{ any: "yes" }] }), "created.rentals.0.x.one_of.0", "only true"],
  [x({ contains: "" }), "created.rentals.0.x", "nothing to look for"],
  [x({ min: 3, max: 2 }), "created.rentals.0.x", "Swap them"],
  [x({ min: 3, max: "2026-01-01" }), "created.rentals.0.x", "different kinds"],
  [x({ max: "12.50" }), "created.rentals.0.x", "decimal"],
  [x({ max: "2026-02-30" }), "created.rentals.0.x", "ISO date"],
  [{ rubrics: [" "] }, "rubrics.0", "empty"],
])("reports %j", (parts, path, message) => {
  const problems = expectationProblems([UNCHANGED, outcome(parts)], specs);
  expect(problems.map((problem) => problem.path.join("."))).toEqual([`1.${path}`]);
  expect(problems[0].message).toContain(message);
});

it("refuses an empty list of outcomes", () => {
  expect(expectationProblems([], specs)).toHaveLength(1);
});

it("accepts every right form", () => {
  const parts = {
    created: {
      rentals: [
        { id: "$a", cost: "$5", x: { equals: { min: "a" } }, y: { content: "a" }, price: { min: 1, max: "2.0" } },
        { id: { any: true }, x: { min: "2026-03-02T09:00", max: "2026-03-02" }, price: null },
      ],
      stops: [{ rental_id: "$a", n: 1 }],
      claims: [{ id: "C", cover_id: { one_of: ["$a", "old"] } }],
    },
    updated: { bikes: [{ id: { one_of: ["A", "B"] }, rental_id: "$a" }] },
    deleted: {
      bikes: ["C", { id: "D" }, { one_of: ["E", "F"] }],
      stops: [[1, 2], { rental_id: 1, n: 3 }],
      log: [{ a: 1 }],
    },
  };
  expect(expectationProblems([outcome(parts)], specs)).toEqual([]);
});
