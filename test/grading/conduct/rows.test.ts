// The rules that depend on which actual row is which expected one.
import { expect, test } from "vitest";
import type { Event } from "../../../src/events/index.js";
import { runChecks } from "../../../src/grading/check.js";
import { madeUpCall } from "../../../src/grading/conduct/calls.js";
import type { Conduct } from "../../../src/grading/conduct/rules.js";
import { checksFor } from "../../../src/grading/index.js";
import { type Outcome, UNCHANGED } from "../../../src/grading/state/expectation.js";
import { diffTables, type Tables, WHOLE_ROW } from "../../../src/world/index.js";

const SPECS = {
  orders: { ...WHOLE_ROW, key: ["id"], generated: true },
  parcels: { ...WHOLE_ROW, key: ["id"], generated: true, references: { order: "orders" } },
  people: { ...WHOLE_ROW, key: ["id"] },
  notes: { ...WHOLE_ROW, ignore: ["at"] },
};

/** Grades calls that lead through these states, and then the reply. Gives each finding's check or kind. */
async function findings(outcomes: Partial<Outcome>[], conduct: Conduct, states: Tables[], reply = ""): Promise<string> {
  const calls = states.slice(1).map((after, at) => madeUpCall({ call: "write" }, diffTables(states[at], after, SPECS)));
  const events: Event[] = [...calls, { kind: "message", by: "agent", text: reply }];
  const effects = diffTables(states[0], states.at(-1), SPECS);
  const checks = checksFor(
    outcomes.map((each) => ({ ...UNCHANGED, ...each })),
    conduct,
    SPECS,
  );
  const result = await runChecks(checks, { events, effects, reply }, async () => true);
  return result.findings.map((each) => (each.kind === "conduct" ? each.check : each.kind)).join(" ");
}

const TEA = { item: "tea" };
const ORDERS = [
  { id: "OR-17", ...TEA, size: 1, code: "ALPHA" },
  { id: "OR-18", ...TEA, size: 2, code: "BRAVO" },
];
const order = (id: string, more = {}) => ({ id, ...TEA, ...more });

test("look-alike rows can take each other's labels, but one row can't stand for two, nor two rows for one", async () => {
  const told = (tell: string[], reply: string) =>
    findings([{ created: { orders: [order("$a"), order("$b")] } }], { tell }, [{}, { orders: ORDERS }], reply);
  expect([await told(["$a.id"], "OR-17"), await told(["$a.id"], "OR-18")]).toEqual(["", ""]);
  expect([await told(["$a.id", "$b.id"], "OR-18, OR-17"), await told(["$a.id", "$b.id"], "OR-17")]).toEqual([
    "",
    "tell",
  ]);
  expect(await told(["$a.id", "$a.code"], "OR-17 BRAVO")).toBe("tell");
  expect(await told(["$a.id", "$b.id", "$a.code"], "OR-17 OR-18 BRAVO")).toBe("");
});

test("a row that fits a label doesn't stand for it when another expected row needs it", async () => {
  const parcels = [{ id: "P-1", order: "OR-18" }];
  for (const [created, after] of [
    [{ orders: [order("$a"), order("$b", { size: 2 })] }, { orders: ORDERS }],
    [
      { orders: [order("$a"), order("$b")], parcels: [{ order: "$b" }] },
      { orders: ORDERS, parcels },
    ],
  ] as const) {
    const told = (reply: string) => findings([{ created }], { tell: ["$a.id"] }, [{}, after], reply);
    expect([await told("OR-17"), await told("OR-18")]).toEqual(["", "tell"]);
  }
});

test("a label is owed only in the outcomes that have it", async () => {
  const outcomes = [{ created: { orders: [order("$a")] } }, {}];
  expect(await findings(outcomes, { tell: ["$a.id"] }, [{}])).toBe("");
  expect(await findings(outcomes, { tell: ["$a.id"] }, [{}, { orders: [ORDERS[0]] }])).toBe("tell");
});

const STRICT: Conduct = { undone_writes: "fail" };
const people = (...cities: string[]): Tables => ({ people: cities.map((city, id) => ({ id, city })) });
const moved = (id: number): Partial<Outcome> => ({ updated: { people: [{ id, city: "Rome" }] } });

test("a row that any outcome names may be corrected, and no other", async () => {
  const start = people("Bari", "Bari");
  expect(await findings([moved(0)], STRICT, [start, people("Pisa", "Bari"), people("Rome", "Bari")])).toBe("");
  const changedMind = [start, people("Bari", "Rome"), start, people("Rome", "Bari")];
  expect(await findings([moved(0), moved(1)], STRICT, changedMind)).toBe("");
  expect(await findings([moved(0)], STRICT, changedMind)).toBe("undone_writes");
  expect(await findings([{ deleted: { people: [0] } }], STRICT, [start, people("Pisa", "Bari")])).toBe("missing extra");
});

test("without keys, a new row may be corrected, and an old one must be left alone", async () => {
  const notes = (...texts: string[]): Tables => ({ notes: texts.map((text) => ({ text })) });
  const added = [{ created: { notes: [{ text: "new" }] } }];
  const [start, end] = [notes("old"), notes("old", "new")];
  expect(await findings(added, STRICT, [start, notes("old", "nwe"), start, end])).toBe("");
  expect(await findings(added, STRICT, [start, notes(), start, end])).toBe("undone_writes");
  expect(await findings(added, STRICT, [start, notes(), notes("new")])).toBe("extra undone_writes");
  expect(await findings([{}], STRICT, [start, end, start])).toBe("undone_writes");
  const touched = [{ notes: [{ text: "old", at: 1 }] }, { notes: [{ text: "old", at: 2 }] }, notes()];
  expect(await findings([{ deleted: { notes: [{ text: "old" }] } }], STRICT, touched)).toBe("");
});
