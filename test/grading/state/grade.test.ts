import { describe, expect, it, vi } from "vitest";
import { UNCHANGED } from "../../../src/grading/state/expectation.js";
import { gradeEffects, gradePortably, stateCheck } from "../../../src/grading/state/grade.js";
import { inWorkerThread } from "../../../src/process/index.js";
import { diffTables } from "../../../src/world/index.js";
import { created, deleted, faults, grade, outcome, passes, specs, updated } from "./desk.js";

const free = { id: "B-1", status: "free", rate: "4.50", tags: ["a", "b"], name: "Caf\u00e9" };
const task = {
  created: {
    rentals: [
      { id: "$a", bike_id: "B-1", price: "12.50" },
      { id: "$b", bike_id: "B-2", price: "12.50" },
    ],
    receipts: [
      { rental_id: "$a", to: "Ada" },
      { rental_id: "$b", to: "Bo" },
    ],
  },
  updated: { bikes: [{ id: "B-1", status: "out" }] },
};
const solved = [
  created("rentals", { id: 1, bike_id: "B-2", price: 12.5 }),
  created("rentals", { id: 2, bike_id: "B-1", price: 12.5 }),
  created("receipts", { id: 1, rental_id: 1, to: "Bo" }),
  created("receipts", { id: 2, rental_id: 2, to: "Ada" }),
  updated("bikes", free, { status: "out" }),
];

describe("findings", () => {
  it("has none when the records are right", () => {
    expect(grade(solved, task)).toMatchObject({ findings: [], progress: 1 });
  });

  it("gives one missing for one omitted row", () => {
    expect(faults(solved.toSpliced(2, 1), task)).toEqual(["missing receipts"]);
    expect(faults(solved.slice(0, 4), task)).toEqual(["missing bikes"]);
  });

  it("gives one wrong for each differing field, and spares the rows that refer to it", () => {
    const effects = solved.with(1, created("rentals", { id: 2, bike_id: "B-9", price: 13 }));
    const row = { kind: "wrong", effect: "created", table: "rentals", key: 2 };
    expect(grade(effects, task).findings).toEqual([
      { ...row, field: "bike_id", expected: "B-1", actual: "B-9" },
      { ...row, field: "price", expected: "12.50", actual: 13 },
    ]);
  });

  it("shows the key that a label stands for", () => {
    const effects = solved.with(3, created("receipts", { id: 2, rental_id: 1, to: "Ada" }));
    expect(grade(effects, task).findings).toMatchObject([
      { kind: "wrong", field: "rental_id", expected: 2, actual: 1 },
    ]);
  });

  it("blames the copy that nothing refers to when a row is made twice", () => {
    const copy = created("rentals", { id: 3, bike_id: "B-1", price: 12.5 });
    expect(grade([copy, ...solved], task).findings).toMatchObject([{ kind: "extra", key: 3, field: null }]);
  });

  it("gives an extra for a changed field that nothing names", () => {
    const { findings } = grade(solved.with(4, updated("bikes", free, { status: "out", name: null })), task);
    expect(findings).toMatchObject([{ kind: "extra", key: "B-1", field: "name", expected: free.name, actual: null }]);
  });

  it("does not take a change to another row for the expected one", () => {
    const other = { ...free, id: "B-2" };
    const both = ["missing bikes", "extra bikes"];
    expect(faults([updated("bikes", other, { status: "out" })], { updated: task.updated })).toEqual(both);
    expect(faults([deleted("bikes", other)], { deleted: { bikes: ["B-1"] } })).toEqual(both);
  });
});

describe("effects", () => {
  it.each([{ seen_at: "now" }, { rate: 4.5 }, { tags: ["b", "a"] }, { name: "Cafe\u0301" }, { colour: null }])(
    "counts the update %j as nothing",
    (patch) => expect(passes([updated("bikes", free, patch)], {})).toBe(true),
  );

  it("counts a keyless row rewritten in an ignored field as nothing", () => {
    const effects = diffTables({ log: [{ text: "a", at: 1 }] }, { log: [{ text: "a", at: 2 }] }, specs);
    expect(effects).toHaveLength(2);
    expect(passes(effects, {})).toBe(true);
  });

  it("reads a deleted composite key as a list or a map, and only in full", () => {
    const effects = [deleted("stops", { rental_id: 7, n: 1, place: "x" })];
    const verdicts = [[7, 1], { n: 1, rental_id: 7 }, [1, 7], [7], { n: 1 }, 7].map((key) =>
      passes(effects, { deleted: { stops: [key] } }),
    );
    expect(verdicts).toEqual([true, true, false, false, false, false]);
  });

  it("needs the whole of a deleted row that has no key", () => {
    const effects = [deleted("log", { text: "a", by: "b", at: 1 })];
    expect(passes(effects, { deleted: { log: [{ text: "a", by: "b" }] } })).toBe(true);
    expect(passes(effects, { deleted: { log: [{ text: "a" }] } })).toBe(false);
  });

  it("treats the names of Object.prototype as ordinary tables and fields", () => {
    const effect = { kind: "created", table: "constructor", key: null, after: JSON.parse('{"__proto__":1}') } as const;
    const expected = (row: string) => JSON.parse(`{"created":{"constructor":[${row}]}}`);
    expect(passes([effect], expected('{"__proto__":1,"toString":null}'))).toBe(true);
    expect(passes([effect], expected('{"__proto__":2}'))).toBe(false);
  });
});

describe("labels", () => {
  const rentals = [{ id: "$a" }];
  const rental = created("rentals", { id: 5 });

  it("never stand for a row that existed before", () => {
    const effects = [rental, created("receipts", { id: 1, rental_id: 4 })];
    expect(faults(effects, { created: { rentals, receipts: [{ rental_id: "$a" }] } })).toEqual([
      "wrong receipts rental_id",
    ]);
  });

  it("never stand for a key that a new row shares with an old one", () => {
    const effects = diffTables({ rentals: [{ id: 5 }] }, { rentals: [{ id: 5 }, { id: 5, price: 1 }] }, specs);
    expect(passes(effects, { created: { rentals } })).toBe(false);
  });

  it("are followed into updated rows, composite keys and tables keyed by a reference", () => {
    const effects = (id: number) => [
      rental,
      updated("bikes", free, { rental_id: id }),
      created("stops", { rental_id: id, n: 1 }),
      created("claims", { id: "C", cover_id: id }),
    ];
    const expected = {
      created: { rentals, stops: [{ rental_id: "$a", n: 1 }], claims: [{ id: "C", cover_id: "$a" }] },
      updated: { bikes: [{ id: "B-1", rental_id: "$a" }] },
    };
    expect(passes(effects(5), expected)).toBe(true);
    expect(faults(effects(4), expected)).toHaveLength(3);
  });

  it("are plain text in other fields", () => {
    const expected = { created: { rentals: [{ id: "$a", code: "$a" }] } };
    expect(passes([created("rentals", { id: 5, code: "$a" })], expected)).toBe(true);
    expect(passes([created("rentals", { id: 5, code: 5 })], expected)).toBe(false);
  });
});

describe("several outcomes and progress", () => {
  it("returns every outcome that matches", () => {
    const outcomes = [outcome({ ...task, rubrics: ["a?"] }), UNCHANGED, outcome({ ...task, rubrics: ["b?"] })];
    expect(gradeEffects(solved, outcomes, specs).matched).toEqual([outcomes[0], outcomes[2]]);
  });

  it("explains a failure by the nearest outcome", () => {
    const book = outcome({ created: { rentals: [{ bike_id: "B-1" }] } });
    expect(gradeEffects(solved.slice(0, 1), [UNCHANGED, book], specs).closest).toBe(book);
  });

  it("pays for what was achieved, and less with a wrong or extra row", () => {
    const partial = solved.slice(0, 4);
    expect(grade(partial, task).progress).toBe(4 / 5);
    expect(grade([...partial, updated("bikes", free, { status: "lost" })], task).progress).toBe(4 / 6);
    expect(grade([...solved, created("log", {})], task).progress).toBe(5 / 6);
  });

  it("pays nothing for idling, or for touching a world that must stay unchanged", () => {
    expect(gradeEffects([], [outcome(task), outcome({ updated: task.updated })], specs).progress).toBe(0);
    expect(grade(solved, {}).progress).toBe(0);
  });
});

describe("faults seen in other graders", () => {
  const rental = (row: object) => [created("rentals", { id: 1, ...row })];
  const wanted = (row: object) => ({ created: { rentals: [{ ...row }] } });

  it("does not let list order flip the verdict", () => {
    expect(passes(solved.toReversed(), task)).toBe(true);
    expect(passes(rental({ extras: ["lock", "map"] }), wanted({ extras: ["map", "lock"] }))).toBe(true);
  });

  it("equates 33 with 33.0, and 130.00 with 130.0", () => {
    expect(passes(rental(JSON.parse('{"days":33.0}')), wanted({ days: 33 }))).toBe(true);
    expect(passes(rental({ price: "130.00" }), wanted({ price: "130.0" }))).toBe(true);
  });

  it("passes the same records under swapped generated keys", () => {
    const swapped = JSON.parse(JSON.stringify(solved).replace(/(id|key)":([12])\b/g, (_, f, n) => `${f}":${3 - n}`));
    expect(swapped).not.toEqual(solved);
    expect(passes(swapped, task)).toBe(true);
  });

  it("passes reworded free text and another time stamp", () => {
    const effects = rental({ note: "He asked twice", created_at: "2031-01-01", reason: "It has a flat tyre" });
    expect(passes(effects, wanted({ reason: { contains: "flat" } }))).toBe(true);
  });

  it("gives the same result in every host time zone", () => {
    const zone = process.env.TZ;
    const offsets = new Set<number>();
    const verdicts = ["UTC", "Pacific/Kiritimati", "America/Adak"].map((name) => {
      process.env.TZ = name;
      offsets.add(new Date("2026-03-02T12:00Z").getTimezoneOffset());
      return [{ max: "2026-03-02" }, { max: "2026-03-02T23:45" }, { max: "2026-03-09T00:00Z" }].map((from) =>
        passes(rental({ from: "2026-03-02T23:30" }), wanted({ from })),
      );
    });
    if (zone === undefined) delete process.env.TZ;
    else process.env.TZ = zone;
    expect(offsets.size).toBe(3);
    expect(verdicts).toEqual(Array(3).fill([true, true, false]));
  });

  it("fails an idle agent, and refuses to grade against nothing", () => {
    expect(passes([], task)).toBe(false);
    expect(() => gradeEffects([], [], specs)).toThrow("at least one outcome");
  });

  it("writes nothing into what it grades", () => {
    const effects = solved.slice(1);
    const before = JSON.stringify([effects, task]);
    grade(effects, task);
    expect(JSON.stringify([effects, task])).toBe(before);
  });
});

describe("the state check", () => {
  const run = (effects, expectation, gradeInThread?) =>
    stateCheck(expectation, specs, gradeInThread).run({ effects, events: [], reply: "" }, undefined as never);

  it("gives the same result when it grades a large state in another thread", async () => {
    const rows = Array.from({ length: 80 }, (_, id) => ({ id, bike_id: `B-${id}` }));
    const expectation = [UNCHANGED, outcome({ created: { rentals: rows.map(({ bike_id }) => ({ bike_id })) } })];
    const gradeInThread = vi.fn((...args) => inWorkerThread("grading/state/grade.js", gradePortably, ...args));
    for (const made of [rows, rows.slice(1), rows.slice(0, 2)]) {
      const effects = made.map((row) => created("rentals", row));
      const result = await run(effects, expectation, gradeInThread);
      expect(result).toEqual(run(effects, expectation));
      expect(result.outcomes[0]).toBe(expectation[1]);
    }
    expect(gradeInThread).toHaveBeenCalledTimes(2);
  });

  it("fails a state that the search could not settle, and flags it", async () => {
    const effects = Array.from({ length: 5000 }, (_, id) => created("rentals", { id }));
    const gradeInThread = async (...args) => ({ ...gradePortably(...args), undecided: true });
    const expectation = [outcome({ created: { rentals: [{ bike_id: "B" }] } })];
    expect(await run(effects, expectation, gradeInThread)).toMatchObject({ passed: false, flags: ["undecided"] });
  });
});
